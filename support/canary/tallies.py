"""Count what has happened in a canary's two arms, in one pass over the conversations' summaries."""

from datetime import datetime
from typing import Any

from django.db.models import Count, F, FloatField, Q, Sum
from django.db.models.functions import Cast, NullIf

from support.review.models import Summary
from support.review.sweeping import summarize_recent

from .models import Canary

Tally = dict[str, Any]
Tallies = dict[str, Tally]
"""By arm: "canary" and "live"."""

_EVENTS = {
    "escalated": Q(needed_person=True),
    "guarded": Q(guardrail_hits__gt=0),
    "failed": Q(failed_turns__gt=0),
}
# One value for each conversation, since the turns of one conversation are no independent samples.
_AMOUNTS: dict[str, Any] = {
    "rating": F("rating"),
    "turn_ms": Cast("turn_ms", FloatField()) / NullIf("turns", 0),
    "cost": F("cost"),
}


def tallies_of(canary: Canary, since: datetime | None = None) -> Tallies:
    """Those of one that has ended are counted once, and kept."""
    if canary.is_running:
        return _count(canary, since)
    if canary.final_tallies is None:
        canary.final_tallies = _count(canary, None)
        Canary.objects.filter(pk=canary.pk, final_tallies__isnull=True).update(
            final_tallies=canary.final_tallies
        )
    return dict(canary.final_tallies)


def _count(canary: Canary, since: datetime | None) -> Tallies:
    """Conversations that began while it ran, by the release of their first turn."""
    summarize_recent()
    arms = {canary.pk: "canary", canary.baseline_id: "live"}
    rows = Summary.objects.filter(release__in=arms, started_at__gte=since or canary.release.published_at)
    if canary.ended_at:
        rows = rows.filter(started_at__lt=canary.ended_at)
    sums: dict[str, Any] = {"conversations": Count("*")}
    sums |= {name: Count("release", filter=happened) for name, happened in _EVENTS.items()}
    for name, value in _AMOUNTS.items():
        sums[f"{name}_count"] = Count(value)
        sums[f"{name}_sum"] = Sum(value, output_field=FloatField())
        sums[f"{name}_squares"] = Sum(value * value, output_field=FloatField())
    counted: dict[int, Any] = {row["release"]: row for row in rows.values("release").annotate(**sums)}
    return {arm: {name: counted.get(pk, {}).get(name) or 0 for name in sums} for pk, arm in arms.items()}
