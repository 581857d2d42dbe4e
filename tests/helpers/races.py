import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pkgutil import resolve_name
from unittest.mock import patch

from django.db import connection

from agents_app.definitions.prepared import prepared
from support.conversations import log
from support.core.errors import Refused

from .desk import settle


@contextmanager
def without_row_locks():
    """For a race's control."""
    with (
        patch("django.db.models.QuerySet.select_for_update", lambda rows, **_: rows),
        patch.object(log, "_alone", prepared(log._alone.__wrapped__)),
        patch.object(log, "_with_release", prepared(log._with_release.__wrapped__)),
    ):
        yield


def race(calls, *, pause_after):
    """Run the calls at once, each held briefly after the named read. Return results and refusals."""
    original, start = resolve_name(pause_after), threading.Barrier(len(calls))

    def slow(*args, **kwargs):
        result = original(*args, **kwargs)
        time.sleep(0.15)
        return result

    def attempt(call):
        start.wait()
        try:
            return call()
        except Refused as refusal:
            return refusal
        finally:
            connection.close()

    with patch(pause_after, slow), ThreadPoolExecutor(len(calls)) as pool:
        results = list(pool.map(attempt, calls))
    refusals = [result for result in results if isinstance(result, Refused)]
    return [result for result in results if result not in refusals], refusals


class Race:
    def __init__(self, is_control):
        self._locks = without_row_locks if is_control else nullcontext
        self.is_safe = not is_control or connection.vendor == "sqlite"

    def __call__(self, *calls, pause_after):
        with self._locks():
            outcome = race(calls, pause_after=pause_after)
        settle()
        return outcome
