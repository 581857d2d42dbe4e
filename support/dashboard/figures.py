"""The dashboard's numbers. No event or trace is read for them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum

from support.approvals.models import Approval
from support.conversations.wishes import SCORES
from support.refunds.models import Refund
from support.review.models import Hop, Outcome, Summary, Usage

from .period import Period

REPLY_SECONDS = (2, 5, 15, 60, 600)
APPROVAL_SECONDS = (300, 1800, 2 * 3600, 8 * 3600, 24 * 3600)


@dataclass
class Volume:
    by_day: dict[date, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    outcomes: Counter[str] = field(default_factory=Counter)
    ratings: Counter[int] = field(default_factory=Counter)
    cost: float = 0

    @property
    def mean_rating(self) -> float | None:
        given = self.ratings.total()
        return sum(score * count for score, count in self.ratings.items()) / given if given else None


def volume(period: Period) -> Volume:
    found, summaries = Volume(), Summary.objects.filter(**period.of_summaries)
    groups = summaries.values_list("day", "outcome", "rating").annotate(Count("pk"), Sum("cost"))
    for day, outcome, rating, count, cost in groups:
        found.by_day[day][outcome] += count
        found.outcomes[outcome] += count
        found.cost += cost
        if rating in SCORES:
            found.ratings[rating] += count
    return found


def settled(outcomes: Counter[str]) -> int:
    """Those of which it is known whether the agents managed alone."""
    return outcomes.total() - outcomes[Outcome.ONGOING]


def share_alone(outcomes: Counter[str]) -> float | None:
    return 100 * outcomes[Outcome.AGENTS] / settled(outcomes) if settled(outcomes) else None


@dataclass(frozen=True)
class Waits:
    limits: Sequence[int]
    """In seconds."""
    counts: list[int]
    """Under each limit and not under the one before, then the rest."""
    median: float | None


def first_replies(period: Period) -> Waits:
    summaries = Summary.objects.filter(first_reply_ms__isnull=False, **period.of_summaries)
    return _waits(summaries.annotate(wait=F("first_reply_ms")), REPLY_SECONDS, second=1000)


def decisions(period: Period) -> Waits:
    made = (Approval.Status.APPROVED, Approval.Status.REJECTED)
    approvals = Approval.objects.filter(status__in=made, **period.of_requests)
    return _waits(
        approvals.annotate(wait=F("decided_at") - F("created_at")), APPROVAL_SECONDS, timedelta(0, 1)
    )


def _waits(rows: QuerySet[Any], limits: Sequence[int], second: Any) -> Waits:
    """`second` is one second in the unit of the rows' `wait`."""
    under = {f"under{limit}": Count("wait", filter=Q(wait__lt=limit * second)) for limit in limits}
    totals = list(rows.aggregate(**under, all=Count("wait")).values())
    counts = [total - before for before, total in zip([0, *totals], totals, strict=False)]
    middle = (
        rows.order_by("wait").values_list("wait", flat=True)[(totals[-1] - 1) // 2 : totals[-1] // 2 + 1]
        if totals[-1]
        else []
    )
    seconds = [wait / second for wait in middle]
    return Waits(limits, counts, sum(seconds) / len(seconds) if seconds else None)


def hops(period: Period) -> list[tuple[int, str, str, int]]:
    """Each team, source and target with its count, most travelled first."""
    rows = Hop.objects.filter(**period.of_summaries).values_list("team", "source", "target")
    return list(rows.annotate(count=Sum("times")).order_by("-count", "source", "target"))


def usage(period: Period) -> list[dict[str, Any]]:
    rows = Usage.objects.filter(**period.of_summaries).values("agent", "model")
    sums = rows.annotate(
        conversations=Count("pk"), spent=Sum("cost"), tokens=Sum(F("input_tokens") + F("output_tokens"))
    )
    return [dict(row) for row in sums.order_by("-spent", "-tokens")]


def refunds(period: Period) -> dict[str, list[tuple[str, int, int]]]:
    """By status: each currency with its count and sum."""
    found = defaultdict(list)
    rows = Refund.objects.filter(**period.of_requests).values_list("status", "currency").order_by("currency")
    for status, *sums in rows.annotate(Count("pk"), Sum("amount")):
        found[status].append(tuple(sums))
    return dict(found)
