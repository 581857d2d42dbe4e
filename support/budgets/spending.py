"""What has been spent today, and whether that is all that may be."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext_noop

from agents_app.definitions.models import Provider
from support.desk.models import DeskSettings

from .models import Budget, Day

Charge = tuple[datetime, int, float]
"""When, how many tokens, and at what cost."""


@dataclass(frozen=True)
class Today:
    budget: Budget
    used: Day
    ends_at: datetime

    @property
    def share(self) -> float:
        """Of the limit that is nearest."""
        limits = (self.used.cost, self.budget.cost_per_day), (self.used.tokens, self.budget.tokens_per_day)
        return max((round(used / float(limit), 9) for used, limit in limits if limit), default=0)

    @property
    def is_spent(self) -> bool:
        return self.share >= 1

    @property
    def reason(self) -> str:
        """For staff. Blank while something is left."""
        if not self.is_spent:
            return ""
        if (tokens := self.budget.tokens_per_day) and self.used.tokens >= tokens:
            return gettext_noop("Today's budget of %(limit)s tokens is spent.") % {"limit": f"{tokens:,}"}
        limit = plain_amount(self.budget.cost_per_day or 0)
        return gettext_noop("Today's spending on models has reached its budget of %(limit)s.") % {
            "limit": limit
        }


def today() -> Today:
    zone = _zone()
    day = timezone.localdate(timezone=zone)
    used = Day.objects.filter(date=day).first() or Day(date=day)
    return Today(Budget.current(), used, datetime.combine(day + timedelta(1), time(), zone))


def spent_day() -> str:
    """Why the agents may do no more today, or nothing."""
    return today().reason if Budget.objects.filter(spent_until__gt=timezone.now()).exists() else ""


def record_charges(charges: Iterable[Charge]) -> None:
    """For a transaction that holds the lock on the Budget."""
    zone = _zone()
    days: defaultdict[date, Day] = defaultdict(Day)
    for at, tokens, cost in charges:
        added = days[at.astimezone(zone).date()]
        added.tokens, added.cost = added.tokens + tokens, added.cost + cost
    for day, added in days.items():
        if not Day.objects.filter(date=day).update(
            tokens=F("tokens") + added.tokens, cost=F("cost") + added.cost
        ):
            Day.objects.create(date=day, tokens=added.tokens, cost=added.cost)
    mark_whether_spent()


def mark_whether_spent() -> None:
    now = today()
    if (until := now.ends_at if now.is_spent else None) != now.budget.spent_until:
        Budget.objects.update(spent_until=until)


def unpriced_providers() -> list[str]:
    return list(Provider.objects.filter(input_price=0, output_price=0).values_list("name", flat=True))


def plain_amount(amount: float | Decimal) -> str:
    """Two decimal places, or up to four where a small amount needs them."""
    text = f"{amount:,.{4 if amount < 1 else 2}f}"
    return text.removesuffix("0").removesuffix("0") if amount < 1 else text


def _zone() -> ZoneInfo:
    return ZoneInfo(DeskSettings.current().time_zone)
