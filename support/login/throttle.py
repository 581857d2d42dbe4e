"""Limits on guessing, counted in the database so that all web processes share them.

An attempt is stored before it is checked, and deleted if it was right. So guesses that are sent at once get
no further than guesses that are sent in turn.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from support.accounts.actions import audit
from support.core.errors import Refused

from .models import Attempt

T = TypeVar("T")

QUARTER, HOUR, DAY = timedelta(minutes=15), timedelta(hours=1), timedelta(days=1)


@dataclass(frozen=True)
class Limit:
    name: str
    most: int
    window: timedelta
    alike: tuple[str, ...]
    """Attempts count together when they share these fields."""

    def spent_until(self, attempt: Attempt) -> datetime | None:
        """When there will be room again, if the other attempts leave none for this one."""
        shared = {field: getattr(attempt, field) for field in ("kind", *self.alike)}
        others = Attempt.objects.filter(at__gt=timezone.now() - self.window, **shared).exclude(pk=attempt.pk)
        oldest = others.order_by("-at").values_list("at", flat=True)[self.most - 1 : self.most]
        return oldest[0] + self.window if oldest else None


# Strangers share the blank `browser`, so nothing that they do counts against a known one.
_KNOWN_BROWSER = [Limit("browser", 5, QUARTER, ("account", "browser"))]
_LIMITS: dict[str, list[Limit]] = {
    Attempt.Kind.PASSWORD: [
        Limit("account and address", 5, QUARTER, ("account", "network", "browser")),
        Limit("account", 30, HOUR, ("account", "browser")),
        Limit("address", 50, QUARTER, ("network", "browser")),
    ],
    Attempt.Kind.CODE: [
        Limit("codes", 5, QUARTER, ("account",)),
        Limit("codes a day", 20, DAY, ("account",)),
    ],
    Attempt.Kind.RESET: [Limit("resets", 3, HOUR, ("account",)), Limit("address", 20, HOUR, ("network",))],
}


class Locked(Refused):
    def __init__(self, until: datetime) -> None:
        self.seconds = max(1, math.ceil((until - timezone.now()).total_seconds()))
        message = _("Too many attempts. Try again in %(minutes)s min, or ask an administrator for help.")
        super().__init__(message % {"minutes": math.ceil(self.seconds / 60)}, code="rate_limited")


def account_key(name: str) -> str:
    return salted_hmac("switchboard.login", name, algorithm="sha256").hexdigest()


def count(attempt: Attempt) -> None:
    """Store the attempt, or raise Locked. Call it outside a transaction, so that others see it at once."""
    if spent := _spent(attempt):  # Read first: a refused attempt must never take up room.
        raise Locked(max(spent.values()))
    Attempt.objects.filter(at__lt=timezone.now() - DAY).delete()
    attempt.save()
    if spent := _spent(attempt):
        attempt.delete()
        raise Locked(max(spent.values()))


def guess(attempt: Attempt, check: Callable[[], T], *, user: User | None) -> T:
    """Run a check that gives something false for a wrong guess. `user` is whose secret is being guessed."""
    count(attempt)
    if outcome := check():
        attempt.delete()
        return outcome
    for limit in _spent(_another(attempt)):
        audit("login.locked", user or attempt, actor=None, limit=limit.name, address=attempt.network)
    return outcome


def lock_outs(names: Iterable[str]) -> dict[str, datetime]:
    """Those of these accounts that are locked out anywhere, and until when."""
    by_key, found = {account_key(name): name for name in names}, list[tuple[datetime, str]]()
    places = Attempt.objects.filter(account__in=by_key).values("kind", "account", "network", "browser")
    passwords = places.filter(kind=Attempt.Kind.PASSWORD, at__gt=timezone.now() - HOUR)
    for place in (passwords | places.filter(kind=Attempt.Kind.CODE)).distinct():
        found += [(until, by_key[place["account"]]) for until in _spent(Attempt(**place)).values()]
    return {name: until for until, name in sorted(found)}


@transaction.atomic
def unlock(user: User, *, by: User | None) -> None:
    """Addresses that are locked for every name are freed too, since the user may be at one of them."""
    strangers = Attempt.objects.filter(
        kind=Attempt.Kind.PASSWORD, browser="", at__gt=timezone.now() - QUARTER
    )
    for network in set(strangers.values_list("network", flat=True)):
        if _spent(Attempt(kind=Attempt.Kind.PASSWORD, network=network)):
            strangers.filter(network=network).delete()
    Attempt.objects.filter(account__in=map(account_key, (user.username, user.email.casefold()))).delete()
    audit("login.unlocked", user, actor=by)


def _another(attempt: Attempt) -> Attempt:
    return Attempt(
        kind=attempt.kind, account=attempt.account, network=attempt.network, browser=attempt.browser
    )


def _spent(attempt: Attempt) -> dict[Limit, datetime]:
    limits = _KNOWN_BROWSER if attempt.browser else _LIMITS[attempt.kind]
    return {limit: until for limit in limits if (until := limit.spent_until(attempt))}
