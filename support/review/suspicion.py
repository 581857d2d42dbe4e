"""What makes a conversation worth a reviewer's time."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from agents_app.runtime.values import Entry, Kind

from .models import Reason

LOW_RATING = 2
REPEATS = 3
WEIGHTS = {
    Reason.LOW_RATING: 5,
    Reason.LOOP: 4,
    Reason.FAILED_TURN: 4,
    Reason.EMPTY_TRANSFER: 3,
    Reason.GUARDRAIL: 2,
}
# How the engine words the two failures that are loops.
_LOOPED = re.compile(r"The agents (kept handing off|made \d+ model calls) without answering")


def signs(lines: Sequence[Entry]) -> Iterator[tuple[Reason, int]]:
    """Each suspect line's reason and `seq`."""
    repeated: Counter[object] = Counter()
    for line in lines:
        if line.kind == Kind.RESOLUTION:
            repeated.clear()
        elif (move := _move(line)) is not None:
            repeated[move] += 1
            if repeated[move] >= REPEATS:
                yield Reason.LOOP, line.seq
        elif reason := _reason(line):
            yield reason, line.seq


def _move(line: Entry) -> object:
    """What an agent did, if doing it again and again is a loop."""
    if line.kind == Kind.HANDOFF:
        return line.data.get("agent"), line.data.get("to")
    return line.text if line.kind == Kind.AGENT and line.text and "rule" not in line.data else None


def _reason(line: Entry) -> Reason | None:
    match line.kind:
        case Kind.RATING if line.data["score"] <= LOW_RATING:
            return Reason.LOW_RATING
        case Kind.ESCALATION if line.data.get("is_failure"):
            return Reason.LOOP if _LOOPED.match(line.data.get("reason", "")) else Reason.FAILED_TURN
        case Kind.FLAG:
            return Reason.EMPTY_TRANSFER
        case Kind.GUARDRAIL if line.rule_action != "mask":  # Masking is routine.
            return Reason.GUARDRAIL
    return None
