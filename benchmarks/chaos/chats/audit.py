"""Judge a conversation by its rows, its customer's record and the provider's, with no code of the product."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile
from typing import NamedTuple

from .words import call_in, reply, tags_in

CUT_SHORT = "The turn was cut short 3 times."
_FOR_STAFF = ("context", "guardrail", "note", "tool")


class Line(NamedTuple):
    seq: int
    kind: str
    text: str
    reason: str = ""
    """An escalation's."""


@dataclass
class Evidence:
    name: str
    acknowledged: list[str]
    """Tags, in the order of their echoes."""
    lines: list[Line]
    shown: list[tuple[int, str]]
    """The `seq` and text of each numbered frame, over all of the customer's sockets."""
    failed: set[str] = field(default_factory=set)
    """The tags in calls that the provider failed."""
    gave_up: str = ""


def audit(chats: Sequence[Evidence]) -> dict[str, list[str]]:
    checks = {
        "not stored once and in order": misstored,
        "not answered or escalated once and in order": misanswered,
        "not shown once and in order": misshown,
    }
    return {
        name: [f"{chat.name}: {fault}" for chat in chats for fault in check(chat)]
        for name, check in checks.items()
    }


def misstored(chat: Evidence) -> Iterator[str]:
    stored = [tag for line in chat.lines if line.kind == "customer" for tag in tags_in(line.text)]
    yield from _differences("the transcript", stored, chat.acknowledged)
    if [line.seq for line in chat.lines] != list(range(1, len(chat.lines) + 1)):
        yield "the transcript's numbers have a gap"


def misanswered(chat: Evidence) -> Iterator[str]:
    """An escalation settles the oldest waiting message, and any other before it that no later reply names."""
    waiting: list[str] = []
    with_people: set[str] = set()
    for line in chat.lines:
        tags = tags_in(line.text)
        if line.kind == "customer":
            waiting += tags
        elif line.kind == "escalation":
            if not waiting:
                yield f"line {line.seq} escalates, with no message waiting"
            elif line.reason != CUT_SHORT and chat.failed.isdisjoint(waiting):
                yield f"line {line.seq} escalates, though the provider had not failed: {line.reason}"
            with_people, waiting = set(waiting), waiting[1:]
        elif line.kind == "agent":
            if not tags or line.text != "".join(reply(call_in(line.text), tags)):
                yield f"line {line.seq} is not one whole reply: {line.text}"
            waiting = list(dropwhile((with_people - set(tags)).__contains__, waiting))
            if tags != waiting[: len(tags)]:
                yield f"line {line.seq} answers {tags}, when {waiting} were waiting"
            waiting, with_people = [tag for tag in waiting if tag not in tags], set()
    yield from (f"{tag} has no answer" for tag in waiting if tag not in with_people)
    if chat.gave_up:
        yield chat.gave_up


def misshown(chat: Evidence) -> Iterator[str]:
    due = [(line.seq, line.text) for line in chat.lines if line.kind not in _FOR_STAFF]
    return _differences("the socket", chat.shown, due)


def _differences(where: str, found: Sequence[object], due: Sequence[object]) -> Iterator[str]:
    extra, missing = Counter(found) - Counter(due), Counter(due) - Counter(found)
    yield from (f"{where} has {each} once too often" for each in extra.elements())
    yield from (f"{where} lacks {each}" for each in missing)
    if not (extra or missing) and found != due:
        yield f"{where} is out of order"
