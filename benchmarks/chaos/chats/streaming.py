"""Sockets read the database when notices fail, which would hide a notice path that never came back."""

import time
from itertools import product

from .desk import Desk
from .words import call_in

BACK_WITHIN = 30
_LATEST_FRAMES = 30


class Streaming:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.seconds: list[float] = []
        self.silences: list[str] = []

    def wait_until_back(self) -> None:
        """Until a new reply has streamed from each worker through each web process."""
        cluster, first_call, start = self._desk.cluster, len(self._desk.model.calls), time.monotonic()
        silent = set(product((worker.name for worker in cluster.workers), cluster.urls))
        while silent and time.monotonic() - start < BACK_WITHIN:
            time.sleep(0.25)
            silent -= self._paths_used(first_call)
        self.seconds.append(time.monotonic() - start)
        self.silences += [f"nothing from {worker} through {web}" for worker, web in sorted(silent)]

    def _paths_used(self, first_call: int) -> set[tuple[str, str]]:
        return {
            (self._desk.model.calls[number].worker, frame["via"])
            for customer in self._desk.customers.values()
            for frame in customer.chat.frames[-_LATEST_FRAMES:]
            if frame["type"] == "delta" and (number := call_in(frame["text"]) or 0) >= first_call
        }
