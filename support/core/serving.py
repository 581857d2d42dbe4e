"""Run a request's middleware and view in one visit to a thread.

Django's own handler starts a thread for each request, and goes to it and back for each middleware. That
took longer than most views, and SQLite had to open the database anew each time.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from typing import Any

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpResponseBase
from servestatic import ServeStaticASGI


class Handler(ASGIHandler):
    def __init__(self, threads: int = 64) -> None:
        """Threads start only as needed. So many, since a view may wait long for a model or a shop."""
        super().__init__()
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="request")

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return
        with body:
            loop, context = asyncio.get_running_loop(), copy_context()
            response = await loop.run_in_executor(self._threads, context.run, self._respond, scope, body)
            if response.streaming:
                # In the view's context, which holds the request's language.
                await asyncio.create_task(self._stream(response, receive, send), context=context)
            else:
                await self.send_response(response, send)

    def _respond(self, scope: Any, body: Any) -> HttpResponseBase:
        signals.request_started.send(sender=type(self), scope=scope)
        try:
            request, refusal = self.create_request(scope, body)
            response: HttpResponseBase = self.get_response(request) if request else refusal  # type: ignore[assignment]
        except BaseException:
            signals.request_finished.send(sender=type(self))
            raise
        if response.streaming:
            signals.request_finished.send(sender=type(self))  # This thread's connection goes back.
        else:
            response.close()
        return response

    async def _stream(self, response: Any, receive: Any, send: Any) -> None:
        """On a thread of its own, until it ends or its reader leaves."""
        response.block_size = self.chunk_size  # For a file.
        if not response.is_async:
            response.streaming_content = _one_by_one(iter(response.streaming_content))
        async with ThreadSensitiveContext():
            sending = asyncio.create_task(self.send_response(response, send))
            leaving = asyncio.create_task(receive())
            leaving.add_done_callback(lambda _: sending.cancel())
            try:
                with suppress(asyncio.CancelledError):
                    await sending
            finally:
                leaving.cancel()
                await sync_to_async(response.close)()


async def _one_by_one(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Given a plain iterator, Django would read all of it before sending any."""
    while (chunk := await sync_to_async(lambda: next(chunks, None))()) is not None:
        yield chunk


def with_static_files(application: Any) -> Any:
    """They are served from where they are installed, so nothing is collected."""

    def add_headers(headers: Any, path: str, url: str) -> None:
        headers["X-Content-Type-Options"] = "nosniff"

    files = ServeStaticASGI(application, add_headers_function=add_headers)
    for finder in reversed(list(get_finders())):  # The first finder's file wins.
        for storage in finder.storages.values():  # type: ignore[attr-defined]
            files.add_files(storage.location, settings.STATIC_URL)
    return files
