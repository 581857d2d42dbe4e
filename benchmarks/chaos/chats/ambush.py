"""Signal a worker in the middle of a reply, and follow each turn that it was running."""

import signal
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from subprocess import Popen, TimeoutExpired

from ..waiting import PATIENCE, GaveUp, tries
from .desk import Desk
from .model import Call

TAKEN_UP_WITHIN = 15
HOLD_SECONDS = 2
"""How long a reply goes on after its worker's SIGTERM."""
_SETTLED = """
    SELECT 1 FROM conversations_event WHERE conversation_id = '{chat}' AND at > to_timestamp({at})
    AND (kind = 'escalation' OR kind = 'agent' AND text ~ ' {tag}[ .]')
"""


class Ambush:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._workers = desk, {worker.name: worker for worker in desk.cluster.workers}
        self._take_ups: list[float] = []
        self._stops: list[float] = []
        self._late: list[str] = []
        self._unfinished: list[str] = []
        self._met_sigterm = 0

    def kill(self) -> bool:
        """No other strike comes until the turns are taken up, so that the time is this one's alone."""
        _, turns, killed_at = self._spring(signal.SIGKILL)
        for turn in turns:
            for _ in tries("a killed turn to be taken up"):
                if taken_up_at := self._moved_on_at(turn):
                    break
            self._take_ups.append(seconds := taken_up_at - killed_at)
            if seconds > TAKEN_UP_WITHIN:
                self._late.append(f"{turn.tags} waited {seconds:.1f} s")
        return bool(turns)

    def terminate(self) -> bool:
        process, turns, signalled_at = self._spring(signal.SIGTERM)
        with suppress(TimeoutExpired):
            process.wait(PATIENCE)
        self._stops.append(time.time() - signalled_at)
        if process.returncode != 0:
            self._unfinished.append(f"the worker's exit status was {process.returncode}")
        self._met_sigterm += len(turns)
        self._unfinished += [f"{turn.tags} was left" for turn in turns if not self._was_finished(turn)]
        return bool(turns)

    def outcomes(self) -> dict[str, int]:
        return {
            "turns followed after SIGKILL": len(self._take_ups),
            "turns followed after SIGTERM": self._met_sigterm,
        }

    def timings(self) -> dict[str, list[float]]:
        return {
            "from SIGKILL until a turn is taken up": self._take_ups,
            "from SIGTERM to the exit": self._stops,
        }

    def problems(self) -> dict[str, list[str]]:
        return {
            f"not taken up within {TAKEN_UP_WITHIN} s": self._late,
            "not finished on SIGTERM": self._unfinished,
        }

    def _spring(self, how: signal.Signals) -> tuple[Popen, list[Call], float]:
        """Return the process, the sound calls that it had open, and the time."""
        model, once, sprung = self._desk.model, threading.Lock(), SimpleQueue()

        def midway(call: Call) -> None:
            worker = self._workers[call.worker]
            if worker.is_up and once.acquire(blocking=False):
                process, at = worker.current, time.time()
                worker.kill(how)
                calls = [each for each in list(model.latest.values()) if each.worker == call.worker]
                sprung.put((process, [each for each in calls if not (each.fault or each.is_over)], at))
                time.sleep(HOLD_SECONDS)

        self._desk.cluster.wait_until_whole()
        model.midway = midway
        try:
            return sprung.get(timeout=PATIENCE)
        except Empty:
            raise GaveUp(f"Waited {PATIENCE} s for a reply to interrupt.") from None

    def _later_calls(self, turn: Call) -> list[Call]:
        later = self._desk.model.calls[turn.number + 1 :]
        return [call for call in later if call.customer == turn.customer]

    def _moved_on_at(self, turn: Call) -> float | None:
        """When the provider was asked again, or else the customer heard of an escalation."""
        if later := self._later_calls(turn):
            return later[0].at
        escalated_at = self._desk.customers[turn.customer].escalated_at
        return escalated_at if escalated_at > turn.at else None

    def _was_finished(self, turn: Call) -> bool:
        """Asked as its worker exits. That worker may have begun it again, for a newer message."""
        repeats = [call for call in self._later_calls(turn) if turn.tags[0] in call.tags]
        if any(call.worker != turn.worker for call in repeats):
            return False
        chat = self._desk.customers[turn.customer].chat.id
        return bool(self._desk.cluster.query(_SETTLED.format(chat=chat, tag=turn.tags[0], at=turn.at)))
