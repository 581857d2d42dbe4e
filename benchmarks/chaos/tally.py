import threading


class Tally:
    """How often each kind of fault has fired."""

    def __init__(self) -> None:
        self.counts: dict[str, int] = {}
        self._lock = threading.Lock()

    def expect(self, *kinds: str) -> None:
        self.counts |= dict.fromkeys(kinds, 0)

    def add(self, kind: str) -> None:
        with self._lock:
            self.counts[kind] += 1

    def problems(self) -> dict[str, list[str]]:
        return {"faults that never fired": [kind for kind, count in self.counts.items() if not count]}
