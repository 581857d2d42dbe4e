"""Get what has been erased out of SQLite's files, and not only out of its tables.

`secure_delete` zeroes a row as it goes. But the write-ahead log has earlier versions of its page, and a page
that was once rearranged can have a stray copy, which only rewriting the file removes.
"""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper

from agents_app.runtime.values import Kind
from support.conversations.models import Event

from .models import Scrub

MAX_REWRITTEN_MIB = 200
"""Chats wait while the file is rewritten, so a larger one is left to `switchboard compact`."""
REST = 30
"""After a scrub, so many times its length pass before the next."""

_not_before = 0.0


def overwrite_what_is_deleted(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA secure_delete=ON")


def request_scrub() -> None:
    if connection.vendor == "sqlite":
        Scrub.objects.create()


def follow_redaction(events: list[Event], **_: Any) -> None:
    if any(event.kind == Kind.REVISION and not event.text for event in events):
        request_scrub()


def is_scrub_due() -> bool:
    return connection.vendor == "sqlite" and time.monotonic() >= _not_before and Scrub.objects.exists()


def is_too_large_to_rewrite() -> bool:
    return Path(connection.settings_dict["NAME"]).stat().st_size > MAX_REWRITTEN_MIB * 2**20


def scrub(*, whatever_its_size: bool = False) -> bool:
    """Return False if something else, such as a backup, is in the way. The sweeper then comes back."""
    global _not_before
    started, asked = time.monotonic(), Scrub.objects.order_by("pk").last()
    # A connection of its own, which waits briefly: while a checkpoint waits for a reader, nobody can write.
    with closing(sqlite3.connect(connection.settings_dict["NAME"], 0.25, isolation_level=None)) as database:
        try:
            is_done = _empty_log(database)
            if is_done and (whatever_its_size or not is_too_large_to_rewrite()):
                database.execute("VACUUM")
                is_done = _empty_log(database)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            is_done = False
        finally:
            _not_before = time.monotonic() + REST * (time.monotonic() - started)
    if is_done and asked:
        Scrub.objects.filter(pk__lte=asked.pk).delete()
    return is_done


def _empty_log(database: sqlite3.Connection) -> bool:
    is_busy, *_ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_busy
