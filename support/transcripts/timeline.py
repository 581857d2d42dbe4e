"""A page of a transcript as stretches: what was said, beside the traces of the turns that said it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count, pairwise
from typing import Any

from django.utils.translation import gettext

from agents_app.definitions.specs import release_spec
from agents_app.runtime.values import Kind
from support.conversations.models import Conversation, Event
from support.evals.script import PERSON
from support.turns.models import Turn

_TRACED = (Kind.HANDOFF, Kind.TOOL, Kind.CONTEXT, Kind.GUARDRAIL, Kind.FLAG)
_THINNEST_BAR = 1.5


@dataclass
class Moment:
    at: datetime
    kind: str
    """ "event", "turn" or "step"."""
    item: Any
    turn: Turn | None = None
    call: int | None = None
    """Which of its turn's model calls a step is."""

    @property
    def bar(self) -> tuple[float, float]:
        """A step's start and length, in hundredths of its turn."""
        assert self.turn
        whole = max(self.turn.duration_ms, 1) / 100
        length = min(100, max(_THINNEST_BAR, self.item["duration_ms"] / whole))
        return min((self.at - self.turn.started_at).total_seconds() * 1000 / whole, 100 - length), length


@dataclass
class Stretch:
    lines: list[Event] = field(default_factory=list)
    trace: list[Moment] = field(default_factory=list)
    turn: Turn | None = None
    """The one whose answer stood."""

    @property
    def agents(self) -> dict[str, str]:
        assert self.turn
        return agent_names(self.turn)


def agent_names(turn: Turn) -> dict[str, str]:
    """Those that it could have gone to."""
    agents = release_spec(turn.release.digest).agents
    return {agent.slug: agent.name for agent in agents} | {PERSON: gettext("A person")}


def timeline(conversation: Conversation, events: Sequence[Event]) -> list[Stretch]:
    if not events:
        return []
    turns = _turns_among(conversation, events)
    starts = _starts(events, turns)
    stretches = [Stretch() for _ in starts]
    for turn in turns:
        stretch = stretches[bisect_right(starts, turn.read_through + 1) - 1]
        stretch.trace += _moments_of(turn)
        stretch.turn = turn if turn.outcome in Turn.COMMITTED else stretch.turn
    for event in events:
        stretch = stretches[bisect_right(starts, event.seq) - 1]
        if event.kind in _TRACED and stretch.trace:
            stretch.trace.append(Moment(event.at, "event", event))
        elif event.kind != Kind.TURN_END:
            stretch.lines.append(event)
    for stretch in stretches:
        stretch.trace.sort(key=lambda moment: moment.at)
    return [stretch for stretch in stretches if stretch.lines or stretch.trace]


def _turns_among(conversation: Conversation, events: Sequence[Event]) -> list[Turn]:
    """A turn is on the page of the first line after those that it read."""
    turns = conversation.turns.filter(read_through__gte=events[0].seq - 1)
    if events[-1].seq < conversation.last_seq:
        turns = turns.filter(read_through__lt=events[-1].seq)
    return list(
        turns.select_related("release", "verdict__by").defer("release__snapshot").order_by("started_at")
    )


def _starts(events: Sequence[Event], turns: Sequence[Turn]) -> list[int]:
    """A stretch starts at the first message that a turn answers, and after a turn's end."""
    starts = {events[0].seq, *(after.seq for end, after in pairwise(events) if end.kind == Kind.TURN_END)}
    written = [event.seq for event in events if event.kind == Kind.CUSTOMER]
    for turn in turns:
        starts.update(written[bisect_right(written, turn.answered_before) :][:1])
    return sorted(starts)


def _moments_of(turn: Turn) -> list[Moment]:
    moments, calls = [Moment(turn.started_at, "turn", turn)], count()
    for step in turn.steps:
        call = next(calls) if step["kind"] == "model" else None
        moments.append(Moment(datetime.fromisoformat(step["at"]), "step", step, turn, call))
    return moments
