"""Send the turns that wait, one worker at a time. A turn is marked only once the receiver has it."""

import logging
import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.utils import timezone
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from support.core.database import on_database_thread
from support.environment.monitoring import TraceReceiver
from support.turns.models import Turn

from ..models import TraceExport
from .reading import StoredTurn, turns_to_export
from .sending import NotTaken, Rejected, send
from .spans import Trace

logger = logging.getLogger(__name__)
T = TypeVar("T")

BATCH = 50
BATCH_BYTES = 900_000
"""Under the 1 MiB that nginx allows by default."""
RUN_SECONDS = 5
LEASE_MARGIN = timedelta(seconds=30)
LONGEST_WAIT_SECONDS = 300


class _LeaseLost(Exception):
    pass


def export_due_traces(receiver: TraceReceiver) -> None:
    if (state := _query(_state_if_due)) is None:
        return
    try:
        _Run(receiver, state).export()
    except _LeaseLost:
        return


def _state_if_due() -> TraceExport | None:
    state, _ = TraceExport.objects.get_or_create(pk=1)
    return state if state.due_at <= timezone.now() else None


class _Run:
    def __init__(self, receiver: TraceReceiver, state: TraceExport) -> None:
        self._receiver, self._due_at, self._failures = receiver, state.due_at, state.failures

    def export(self) -> None:
        most, deadline = BATCH, time.monotonic() + RUN_SECONDS
        self._hold()
        try:
            # A search for the turn that is refused goes on past the deadline, or it might never end.
            while (most < BATCH or time.monotonic() < deadline) and (batch := self._next_batch(most)):
                most = self._send(batch)
        except NotTaken as failure:
            logger.warning("Traces wait, and will be sent again: %s", str(failure))
            wait = min(LONGEST_WAIT_SECONDS, max(failure.wait_seconds, 2 ** (self._failures + 1)))
            due_at = timezone.now() + timedelta(seconds=wait)
            self._move(due_at, failures=self._failures + 1, problem=str(failure))
        else:
            self._move(timezone.now())

    def _next_batch(self, most: int) -> dict[int, list[Span]]:
        batch: dict[int, list[Span]] = {}
        size = 0
        for stored in _query(turns_to_export, most, with_raw_calls=self._receiver.has_content):
            spans = self._spans_of(stored)
            size += sum(span.ByteSize() for span in spans)
            if batch and size > BATCH_BYTES:
                break
            batch[stored.turn.pk] = spans
        return batch

    def _spans_of(self, stored: StoredTurn) -> list[Span]:
        try:
            return Trace(stored, has_content=self._receiver.has_content).spans
        except Exception:  # One odd turn must not hold up all that follow it.
            logger.exception("Turn %s could not be made into a trace", stored.turn.pk)
            _mark([stored.turn.pk], Turn.Stage.REFUSED)
            return []

    def _send(self, batch: dict[int, list[Span]]) -> int:
        """Return how many turns to try next."""
        self._hold()
        if not (batch := {pk: spans for pk, spans in batch.items() if spans}):
            return BATCH
        try:
            send(self._receiver, [span for spans in batch.values() for span in spans])
        except Rejected as rejection:
            if len(batch) > 1:
                return len(batch) // 2
            logger.warning("The trace receiver refused turn %s with HTTP %s.", *batch, str(rejection))
            _mark(list(batch), Turn.Stage.REFUSED)
        else:
            _mark(list(batch), Turn.Stage.DONE)
            self._failures = 0
            self._move(self._due_at, problem="", sent_at=timezone.now())
        return BATCH

    def _hold(self) -> None:
        self._move(timezone.now() + timedelta(seconds=self._receiver.timeout) + LEASE_MARGIN, failures=0)

    def _move(self, due_at: datetime, **changes: Any) -> None:
        """Only if the row is as this run last saw it."""
        if not _query(TraceExport.objects.filter(due_at=self._due_at).update, due_at=due_at, **changes):
            raise _LeaseLost
        self._due_at = due_at


def _mark(turn_ids: Sequence[int], stage: Turn.Stage) -> None:
    _query(Turn.objects.filter(pk__in=turn_ids).update, stage=stage)


def _query(function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    return on_database_thread(function, *args, **kwargs).result()
