import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from channels.consumer import get_handler_name
from channels.exceptions import StopConsumer
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from uvicorn.protocols.utils import ClientDisconnected

from .push import Notice, listen, stop_listening
from .sessions import user_of

MAX_WAITING_NOTICES = 200


class Consumer(AsyncWebsocketConsumer):
    """A socket that also works while the channel layer is down, and queries only through `in_database`."""

    is_closing = False

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.scope, self.base_send = scope, send
        self.joined: set[str] = set()
        self._notices: asyncio.Queue[Notice] = asyncio.Queue(MAX_WAITING_NOTICES)
        self._one_at_a_time = asyncio.Lock()
        try:
            async with asyncio.TaskGroup() as tasks:
                notices = tasks.create_task(self._handle_all(self._notices.get))
                with suppress(StopConsumer):
                    await self._handle_all(receive)
                notices.cancel()
        except* ClientDisconnected:  # The server expects it, but not inside a group.
            pass
        finally:
            self.stop_tasks()
            for group in self.joined:
                stop_listening(group, self._hear)

    def stop_tasks(self) -> None:
        """Called however the socket ends."""

    async def _handle_all(self, next_message: Callable[[], Awaitable[Any]]) -> None:
        while True:
            message = await next_message()
            async with self._one_at_a_time:
                await self.dispatch(message)

    def _hear(self, notice: Notice) -> None:
        with suppress(asyncio.QueueFull):  # Its client has stopped reading, and catches up later.
            self._notices.put_nowait(notice)

    # Channels' own two would visit a thread, to close connections that we never open.

    async def dispatch(self, message: dict[str, Any]) -> None:
        if self.is_closing and message["type"] != "websocket.disconnect":
            return
        if handler := getattr(self, get_handler_name(message), None):
            await handler(message)

    async def websocket_disconnect(self, message: dict[str, Any]) -> None:
        await self.disconnect(message["code"])
        raise StopConsumer

    async def close(self, code: int | None = None, reason: str | None = None) -> None:
        self.is_closing = True
        await super().close(code, reason)

    async def join(self, group: str) -> None:
        self.joined.add(group)
        listen(group, self._hear)

    def session_user(self) -> User:
        """Who is logged in right now. For a socket that is opened with a cookie; it queries the database."""
        if (user := user_of(self.scope["cookies"])) is None:
            raise PermissionDenied
        return user

    @property
    def language(self) -> str:
        """For a staff page's socket. No middleware runs here, so the page says which language it is in."""
        wanted = self.query.get("language", "")
        return wanted if wanted in dict(settings.LANGUAGES) else settings.LANGUAGE_CODE

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.scope["query_string"].decode("latin-1")))
