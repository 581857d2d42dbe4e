"""Which requests need a person, and why. Live chats and dry runs both ask here."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from django.db.models import QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext_noop

from agents_app.runtime.values import Entry
from support.core.errors import Refused
from support.core.money import display_amount, to_minor
from support.orders.models import Order

from .balance import check_balance, refunded_elsewhere, spoken_for
from .models import COUNTED, Refund, RefundPolicy, RefundSettings, Status

CUSTOMER_WINDOW = timedelta(days=30)
CAP_WINDOW = timedelta(days=1)
PAUSED = gettext_noop("Automatic refunds are paused.")

_EARLIER: dict[str, str] = {
    Status.FLAGGED: gettext_noop("Another request on this order, for %(amount)s, is waiting."),
    Status.REJECTED: gettext_noop("An earlier request on this order, for %(amount)s, was rejected."),
    Status.EXPIRED: gettext_noop("An earlier request on this order, for %(amount)s, expired."),
    Status.WITHDRAWN: gettext_noop("An earlier request on this order, for %(amount)s, was withdrawn."),
    Status.FAILED: gettext_noop("An earlier refund of %(amount)s on this order could not be paid."),
}
_GUARDRAIL: dict[str, str] = {
    "flag": gettext_noop("The guardrail rule “%(rule)s” flagged this conversation."),
    "failed": gettext_noop("The guardrail rule “%(rule)s” could not check this conversation."),
}
_UNQUALIFIED: dict[str, str] = {
    Order.Status.PAID: gettext_noop("The order is paid, which does not qualify for an automatic refund."),
    Order.Status.SHIPPED: gettext_noop(
        "The order is shipped, which does not qualify for an automatic refund."
    ),
    Order.Status.DELIVERED: gettext_noop(
        "The order is delivered, which does not qualify for an automatic refund."
    ),
    Order.Status.CANCELLED: gettext_noop(
        "The order is cancelled, which does not qualify for an automatic refund."
    ),
}
_OVER_CUSTOMER_LIMIT = gettext_noop(
    "It brings this customer's automatic refunds in 30 days to %(total)s, over the limit of %(limit)s."
)
_OVER_CAP = gettext_noop(
    "It brings all automatic refunds in 24 hours to %(total)s, over the limit of %(limit)s."
)
_DELIVERED_AGO = gettext_noop(
    "The order was delivered %(days)s days ago, outside the %(window)s-day return window."
)
_PLACED_AGO = gettext_noop(
    "The order was placed %(days)s days ago, outside the %(window)s-day return window."
)


@dataclass(frozen=True)
class Circumstances:
    order: Order
    earlier: Collection[Refund]
    """The order's other rows."""
    policy: RefundPolicy | None
    settings: RefundSettings
    asker_id: int | None
    """The conversation's customer."""
    transcript: Iterable[Entry]
    """At least its guardrail lines: all of them, since agents go on reading what was flagged."""
    unstored: int = 0
    """What a dry run has approved so far."""
    erasure_marks: Collection[str] = ()
    """Those of the order's customer, who may have been erased and have come back."""


def assess(amount: Decimal | str, facts: Circumstances) -> tuple[int, list[str]]:
    """The amount in minor units, if it can be refunded at all, and the reasons to flag it."""
    order = facts.order
    if not (minor := to_minor(amount, order.currency)):
        raise Refused(gettext_noop("The amount must be more than zero."), code="invalid_amount")
    check_balance(order, facts.earlier, minor)
    reasons = [*_doubts(facts), *_history(order, facts.earlier)]
    if facts.policy is None:
        reasons.append(
            gettext_noop("No refund policy is set for %(currency)s, so every refund needs one approver.")
            % {"currency": order.currency}
        )
    else:
        reasons += [*_limits(facts.policy, facts, minor), *_eligibility(facts.policy, order)]
    if facts.settings.is_paused:
        reasons.append(PAUSED)
    return minor, list(dict.fromkeys(reasons))


def needs_two(policy: RefundPolicy | None, order: Order, others: Collection[Refund], amount: int) -> bool:
    """By the order's sum, so that splitting a request gains nothing."""
    threshold = policy.two_approvers_above if policy else None
    return threshold is not None and amount + spoken_for(order, others) > threshold


def _doubts(facts: Circumstances) -> Iterator[str]:
    if facts.asker_id != facts.order.customer_id:
        yield gettext_noop(
            "The customer is not signed in, and has given only the order's number and e-mail address."
        )
    if facts.order.differences.exists():
        yield gettext_noop("The ledger and the gateway disagree about this order.")
    for entry in facts.transcript:
        if entry.rule_action in _GUARDRAIL:
            yield _GUARDRAIL[entry.rule_action] % {"rule": entry.data["rule"]}


def _history(order: Order, earlier: Collection[Refund]) -> Iterator[str]:
    if elsewhere := refunded_elsewhere(order, earlier):
        yield gettext_noop("The shop has already refunded %(amount)s of this order.") % {
            "amount": display_amount(elsewhere, order.currency)
        }
    if granted := sum(row.amount for row in earlier if row.status not in _EARLIER):
        yield gettext_noop("Earlier refunds on this order come to %(amount)s.") % {
            "amount": display_amount(granted, order.currency)
        }
    latest = {row.status: row for row in earlier if row.status in _EARLIER}
    for status, row in latest.items():
        yield _EARLIER[status] % {"amount": row.amount_text}


def _limits(policy: RefundPolicy, facts: Circumstances, amount: int) -> Iterator[str]:
    show, order = partial(display_amount, currency=policy.currency), facts.order
    if amount > policy.order_limit:
        yield gettext_noop("It is over the automatic limit of %(limit)s an order.") % {
            "limit": show(policy.order_limit)
        }
    else:
        adding = amount + facts.unstored
        own = Refund.objects.filter(order__customer=order.customer_id).values("pk")
        erased = Refund.objects.filter(erasure_mark__in=facts.erasure_marks).values("pk")
        total = adding + _automatic(policy, CUSTOMER_WINDOW, pk__in=own.union(erased))
        if total > (limit := policy.customer_limit):
            yield _OVER_CUSTOMER_LIMIT % {"total": show(total), "limit": show(limit)}
        if (cap := policy.daily_cap) is not None and (total := adding + _automatic(policy, CAP_WINDOW)) > cap:
            yield _OVER_CAP % {"total": show(total), "limit": show(cap)}
    if needs_two(policy, order, facts.earlier, amount):
        yield gettext_noop("Refunds of over %(amount)s on one order need two approvers.") % {
            "amount": show(policy.two_approvers_above or 0)
        }


def automatic_refunds(**which: Any) -> QuerySet[Refund]:
    """Those that count against the policy's limits."""
    return Refund.objects.filter(approval=None, status__in=COUNTED, **which)


def _automatic(policy: RefundPolicy, window: timedelta, **which: Any) -> int:
    """The caller holds the policy's lock, or two requests could both fit under a limit."""
    rows = automatic_refunds(currency=policy.currency, **which)
    return rows.filter(created_at__gte=timezone.now() - window).aggregate(sum=Sum("amount"))["sum"] or 0


def _eligibility(policy: RefundPolicy, order: Order) -> Iterator[str]:
    if order.status not in policy.order_states:
        yield _UNQUALIFIED[order.status]
    late, at = (_DELIVERED_AGO, order.delivered_at) if order.delivered_at else (_PLACED_AGO, order.placed_at)
    if policy.return_days and (days := (timezone.now() - at).days) > policy.return_days:
        yield late % {"days": days, "window": policy.return_days}
