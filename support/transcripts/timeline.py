"""A page of a transcript, with the traces of its turns woven in by time."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from agents_app.runtime.values import Kind
from support.conversations.models import Conversation, Event


@dataclass(frozen=True)
class Moment:
    at: datetime
    kind: str
    """ "event", "turn" or "step"."""
    item: Any


def timeline(conversation: Conversation, events: Sequence[Event]) -> list[Moment]:
    if not events:
        return []
    start = events[0].at
    following = conversation.events.filter(seq=events[-1].seq + 1).first()
    turns = conversation.turns.select_related("release").defer("release__snapshot").order_by("started_at")
    turns = turns.filter(started_at__gte=start)
    if following:
        turns = turns.filter(started_at__lt=following.at)
    traces = []
    for turn in turns:
        traces.append(Moment(turn.started_at, "turn", turn))
        traces += [Moment(datetime.fromisoformat(step["at"]), "step", step) for step in turn.steps]
    lines = [Moment(event.at, "event", event) for event in events if event.kind != Kind.TURN_END]
    return list(heapq.merge(lines, traces, key=lambda moment: moment.at))
