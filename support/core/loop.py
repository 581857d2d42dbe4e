"""The one event loop of this process, on which turns run and sockets are pushed to."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

import uvloop

from .database import release_connection

T = TypeVar("T")

_loop: asyncio.AbstractEventLoop | None = None
_starting = threading.Lock()


def adopt_running_loop() -> None:
    """A web process uses the server's own loop: the in-memory channel layer lags from any other."""
    global _loop
    _loop = asyncio.get_running_loop()


def process_loop() -> asyncio.AbstractEventLoop:
    global _loop
    with _starting:
        if _loop is None or _loop.is_closed():
            _loop = uvloop.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="loop", daemon=True).start()
        return _loop


def submit(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(coroutine, process_loop())


def wait_for(coroutine: Coroutine[Any, Any, T]) -> T:
    """For a view that asks a model. It holds no pooled database connection while it waits."""
    release_connection()
    return submit(coroutine).result()
