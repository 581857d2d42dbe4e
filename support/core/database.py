"""Run ORM calls on a few threads of our own, so that a waiting turn or socket holds no connection."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import close_old_connections, connection

from .log_context import current_ids, logged_with

P = ParamSpec("P")
T = TypeVar("T")

_IS_SQLITE = connection.vendor == "sqlite"
_executor = ThreadPoolExecutor(1 if _IS_SQLITE else 4, thread_name_prefix="database")


def release_connection() -> None:
    # SQLite's stays open: it has no pool to go back to, and closing the last one rewrites the file.
    if not _IS_SQLITE:
        close_old_connections()


def on_database_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    ids = current_ids()

    def call() -> T:
        try:
            with logged_with(ids):
                return function(*args, **kwargs)
        finally:
            release_connection()

    return _executor.submit(call)


async def in_database(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.wrap_future(on_database_thread(function, *args, **kwargs))
