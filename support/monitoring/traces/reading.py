"""Read the turns that wait to be exported, each with its lines of the transcript."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from functools import reduce
from operator import or_
from uuid import UUID

from django.db.models import Q

from agents_app.runtime.values import Kind
from support.conversations.models import Event
from support.turns.models import Turn

MAX_LINES = 500
_FROM_A_TURN = (Kind.TOOL, Kind.HANDOFF, Kind.AGENT, Kind.ESCALATION)


@dataclass(frozen=True)
class StoredTurn:
    turn: Turn
    asked: list[Event]
    """The customer's messages that it was to answer."""
    lines: list[Event]
    """Those that it wrote."""


def turns_to_export(most: int, *, with_raw_calls: bool) -> list[StoredTurn]:
    rows = Turn.at_stage(Turn.Stage.TO_EXPORT).select_related("release__team", "conversation__customer")
    turns = list((rows.defer(None) if with_raw_calls else rows).defer("release__snapshot")[:most])
    if not turns:
        return []
    events: defaultdict[UUID, list[Event]] = defaultdict(list)
    for event in Event.objects.filter(
        reduce(or_, map(_near, turns)), kind__in=[Kind.CUSTOMER, *_FROM_A_TURN]
    ):
        events[event.conversation_id].append(event)
    return [_with_lines(turn, events[turn.conversation_id]) for turn in turns]


def _near(turn: Turn) -> Q:
    seqs = (max(turn.answered_before + 1, turn.read_through - MAX_LINES), turn.read_through + MAX_LINES)
    during = Q(seq__lte=turn.read_through) | Q(at__lte=turn.started_at + _length(turn))
    return Q(during, conversation=turn.conversation_id, seq__range=seqs)


def _with_lines(turn: Turn, events: list[Event]) -> StoredTurn:
    written = (event for event in events if event.kind == Kind.CUSTOMER)
    later = (event for event in events if event.seq > turn.read_through and event.kind in _FROM_A_TURN)
    # A line's time is from the clock of the worker that ran its turn, as the turn's own is.
    lines = [event for event in later if timedelta() <= event.at - turn.started_at <= _length(turn)]
    if turn.outcome not in Turn.COMMITTED:  # Only a stopped one may have stored anything, by a tool's effect.
        is_stopped = turn.outcome == Turn.Outcome.STOPPED
        lines = [line for line in lines if is_stopped and line.kind in (Kind.TOOL, Kind.HANDOFF)]
    asked = [event for event in written if turn.answered_before < event.seq <= turn.read_through]
    return StoredTurn(turn, asked, lines)


def _length(turn: Turn) -> timedelta:
    return timedelta(milliseconds=turn.duration_ms + 1)  # It was rounded.
