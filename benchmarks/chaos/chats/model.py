"""A provider that fails by a seeded deck, and notes which worker asked about which messages, and when."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import partial
from itertools import takewhile
from typing import Any

from tests.helpers.provider import Answer, FakeProvider, Pause, answer

from ..deck import deal
from ..tally import Tally
from .words import customer_of, reply, tags_in

TIMEOUT = 4
"""The install's, for this provider."""
THINKING_SECONDS = 0.3
PIECE_SECONDS = 0.1


class Fault(Enum):
    ERROR = "provider gave 500"
    BUSY = "provider gave 429"
    REFUSAL = "provider gave 400, which is not tried again"
    CUT = "provider cut its stream"
    STALL = "provider stalled before the first word"
    STALL_MIDWAY = "provider stalled in its stream"


_DECK = dict.fromkeys(Fault, 1) | {Fault.ERROR: 3, Fault.CUT: 3, None: 90}
_STATUSES = {Fault.ERROR: 500, Fault.BUSY: 429, Fault.REFUSAL: 400}


@dataclass
class Call:
    number: int
    worker: str
    """Each worker asks for a model of its own name."""
    tags: list[str]
    fault: Fault | None
    at: float
    is_over: bool = False

    @property
    def customer(self) -> int:
        return customer_of(self.tags[0])


class _Doing(Pause):
    def __init__(self, action: Callable[[], object]) -> None:
        self.hold = action


def _wait(seconds: float) -> Pause:
    return _Doing(partial(time.sleep, seconds))


class TroubledModel(FakeProvider):
    def __init__(self, tally: Tally, seed: int) -> None:
        super().__init__()
        self._server.socket.listen(1024)  # With the default of 5, a crowd's calls would time out.
        self.calls: list[Call] = []
        self.latest: dict[int, Call] = {}
        """By customer."""
        self.midway: Callable[[Call], None] = lambda call: None
        """Called in each sound reply, once its first words are out."""
        self._tally, self._faults, self._lock = tally, deal(_DECK, f"{seed} provider"), threading.Lock()
        self.is_calm = True

    def begin_failing(self) -> None:
        self._tally.expect(*(fault.value for fault in Fault))
        self.is_calm = False

    def next_answer(self, body: dict[str, Any], headers: object) -> Answer:
        waiting = list(takewhile(lambda message: message["role"] == "user", reversed(body["messages"])))
        tags = [tag for message in reversed(waiting) for tag in tags_in(message["content"])]
        with self._lock:
            fault = None if self.is_calm else next(self._faults)
            self.calls.append(call := Call(len(self.calls), body["model"], tags, fault, time.time()))
            self.latest[call.customer] = call
        if fault:
            self._tally.add(fault.value)
        time.sleep(THINKING_SECONDS)
        return self._answer(call)

    def _answer(self, call: Call) -> Answer:
        first, second, third, last = reply(call.number, call.tags)
        start = first, _wait(PIECE_SECONDS), second, _wait(PIECE_SECONDS)
        match call.fault:
            case None:
                midway, end = (
                    _Doing(lambda: self.midway(call)),
                    _Doing(lambda: setattr(call, "is_over", True)),
                )
                return answer(*start, midway, third, _wait(PIECE_SECONDS), last, end)
            case Fault.CUT:
                return answer(*start, finish=None)
            case Fault.STALL:
                return answer(_wait(2 * TIMEOUT), finish=None)
            case Fault.STALL_MIDWAY:
                return answer(*start, _wait(2 * TIMEOUT), finish=None)
        return answer("It failed.", status=_STATUSES[call.fault])
