"""Find the summaries that are missing or stale.

What has just changed is looked at on every sweep. Behind that, a round of all conversations goes on without
end. It finds whatever else differs, so nothing depends on clocks, on the order of commits or on a wake-up.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from uuid import UUID, uuid4

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from support.conversations.models import Conversation
from support.core.background import wake
from support.core.errors import Refused
from support.turns.models import Turn

from .models import Summary
from .summaries import WHO, summarize

RECENT = timedelta(minutes=1)
RECENT_TRACES = 200
CHECKED_AT_ONCE = 500
BATCH = 50
BATCH_LINES = 5000
LONG_LINES = 200
LONG_REST = timedelta(seconds=20)
SWEEP_SECONDS = 0.5
"""Of each sweep, a backlog gets about this long, so that live turns do not wait behind it."""

_WRITTEN = Conversation.objects.filter(last_seq__gt=0)
_CHANGED = Q(summary=None) | ~Q(summary__last_seq=F("last_seq"), summary__updated_at=F("updated_at"))


def wake_summaries() -> None:
    wake("support.review.tasks.keep_summaries", "")


def summarize_recent(limit: int = 20) -> None:
    """A reader calls this too, and so sees the last moments of a quiet desk without waiting for a sweep."""
    rested = _rested()
    changed = rested.filter(_CHANGED, updated_at__gte=timezone.now() - RECENT).order_by("-updated_at")
    # A void turn, or a suggestion, leaves a trace and no line.
    latest = Turn.objects.order_by("-pk").values("pk")[:RECENT_TRACES]
    traced = rested.filter(turns__in=latest, turns__pk__gt=F("summary__last_trace"))
    sizes = dict(traced.values_list("pk", "last_seq")[:limit])
    for batch in batches(sizes | dict(changed.values_list("pk", "last_seq")[:limit])):
        summarize(batch)


def _rested() -> QuerySet[Conversation]:
    """A summary is made from all the lines, so a long chat's is not made again after each of them."""
    is_short = Q(last_seq__lte=LONG_LINES)
    return _WRITTEN.filter(is_short | Q(summary=None) | Q(summary__updated_at__lt=timezone.now() - LONG_REST))


def backlog() -> int:
    """How many conversations have no summary yet, as after an upgrade."""
    return max(0, _WRITTEN.count() - Summary.objects.count())


def require_summaries() -> None:
    """For an export or a program, which would take a part for the whole."""
    summarize_recent()
    if not backlog():
        return
    # Those that a sweep is just about to reach are no reason to refuse.
    missing = _WRITTEN.filter(summary=None, updated_at__lt=timezone.now() - RECENT)
    sizes = dict(missing.values_list("pk", "last_seq")[: BATCH + 1])
    if len(sizes) > BATCH:
        message = _("Earlier conversations are still being indexed. Try again in a few minutes.")
        raise Refused(message, code="indexing")
    for batch in batches(sizes):
        summarize(batch)


def catch_up(*, rebuild: bool = False, progress: Callable[[int], object] = int) -> int:
    """Bring every summary up to date now, and return how many were made. `progress` hears it meanwhile."""
    made = 0
    for count in _round(UUID(int=0), _WRITTEN.all, rebuild=rebuild):
        progress(made := made + count)
    return made


class Sweeper:
    """Its first round is quick, since anything may have happened while no process ran."""

    def __init__(self) -> None:
        self._steps, self._is_first_round = (
            _round(uuid4(), _rested),
            True,
        )  # Workers start at different places.

    def sweep(self) -> None:
        summarize_recent(CHECKED_AT_ONCE)
        deadline = time.monotonic() + SWEEP_SECONDS
        for made in self._steps:
            if time.monotonic() > deadline or not (made or self._is_first_round):
                return
        self._steps, self._is_first_round = _round(uuid4(), _rested), False


def _round(
    start: UUID, among: Callable[[], QuerySet[Conversation]], *, rebuild: bool = False
) -> Iterator[int]:
    """Go once through all conversations in small steps, and yield how many summaries each has made."""
    for half in (_WRITTEN.filter(pk__gte=start), _WRITTEN.filter(pk__lt=start)):
        rest = half = half.order_by("pk")
        while ids := list(rest.values_list("pk", flat=True)[:CHECKED_AT_ONCE]):
            stale = ids if rebuild else set(ids).difference(_fresh(ids[0], ids[-1]))
            due = dict(among().filter(pk__in=stale).values_list("pk", "last_seq"))
            for batch in batches(due):
                summarize(batch)
                yield len(batch)
            if not due:
                yield 0
            rest = half.filter(pk__gt=ids[-1])


def _fresh(first: UUID, last: UUID) -> Iterable[UUID]:
    traces = Turn.objects.filter(conversation=OuterRef("pk")).values("conversation").annotate(n=Count("*"))
    return _WRITTEN.filter(
        pk__range=(first, last),
        summary__pk__gte=first,  # Or the planner reads every summary.
        summary__pk__lte=last,
        summary__last_seq=F("last_seq"),
        summary__updated_at=F("updated_at"),
        summary__traces=Coalesce(Subquery(traces.values("n")), 0),
        summary__search_text__customer=WHO,
    ).values_list("pk", flat=True)


def batches(sizes: dict[UUID, int], most: int = BATCH) -> Iterator[list[UUID]]:
    """Given how many lines each conversation has, groups that are small enough to read at once."""
    batch: list[UUID] = []
    lines = 0
    for pk, size in sizes.items():
        batch.append(pk)
        lines += size
        if len(batch) == most or lines >= BATCH_LINES:
            yield batch
            batch, lines = [], 0
    if batch:
        yield batch
