"""Kill the worker whose payout the gateway has just made, before it hears so."""

import threading
from collections.abc import Sequence

from tests.helpers.fake_gateway import Call

from ..supervised import Supervised

HOSTS = ("127.0.0.1", "localhost")
"""Each worker calls the gateway by its own name for loopback, which tells their requests apart."""
WAIT_SECONDS = 120  # On a slow machine, both workers may first have to start.


class Ambush:
    def __init__(self, workers: Sequence[Supervised]) -> None:
        self._workers = dict(zip(HOSTS, workers, strict=True))
        self._is_set, self._sprung = False, threading.Event()

    def strike(self) -> bool:
        self._sprung.clear()
        self._is_set = True
        has_sprung = self._sprung.wait(WAIT_SECONDS)
        self._is_set = False
        return has_sprung

    def spring(self, call: Call) -> None:
        if self._is_set and self._workers[call.headers["Host"].partition(":")[0]].kill():
            self._is_set = False
            self._sprung.set()
