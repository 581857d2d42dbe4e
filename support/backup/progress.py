import time
from collections.abc import Callable

Report = Callable[[str], object]

EVERY_SECONDS = 1


class Counter:
    """Reports how far a step has come, unless the step is quick."""

    def __init__(self, report: Report, what: str, total: int | None = None) -> None:
        self.done, self._report, self._reported_at = 0, report, time.monotonic()
        self._rest = what if total is None else f"of {total:,} {what}"

    def add(self, count: int = 1) -> None:
        self.done += count
        if time.monotonic() - self._reported_at >= EVERY_SECONDS:
            self._report(f"{self.done:,} {self._rest}")
            self._reported_at = time.monotonic()
