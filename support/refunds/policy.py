"""Which requests need a person, and why. Live chats and dry runs both ask here."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from django.db.models import Sum
from django.utils import timezone

from agents_app.runtime.values import Entry
from support.core.errors import Refused
from support.core.money import display_amount, to_minor
from support.orders.models import Order

from .balance import check_balance, refunded_elsewhere, spoken_for
from .models import COUNTED, Refund, RefundPolicy, RefundSettings, Status

CUSTOMER_WINDOW = timedelta(days=30)
CAP_WINDOW = timedelta(days=1)
PAUSED = "Automatic refunds are paused."

_EARLIER: dict[str, str] = {
    Status.FLAGGED: "Another request on this order, for {}, is waiting.",
    Status.REJECTED: "An earlier request on this order, for {}, was rejected.",
    Status.EXPIRED: "An earlier request on this order, for {}, expired.",
    Status.WITHDRAWN: "An earlier request on this order, for {}, was withdrawn.",
    Status.FAILED: "An earlier refund of {} on this order could not be paid.",
}
_GUARDRAIL = {"flag": "flagged this conversation", "failed": "could not check this conversation"}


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


def assess(amount: Decimal | str, facts: Circumstances) -> tuple[int, list[str]]:
    """The amount in minor units, if it can be refunded at all, and the reasons to flag it."""
    order = facts.order
    if not (minor := to_minor(amount, order.currency)):
        raise Refused("The amount must be more than zero.", code="invalid_amount")
    check_balance(order, facts.earlier, minor)
    reasons = [*_doubts(facts), *_history(order, facts.earlier)]
    if facts.policy is None:
        reasons.append(f"No refund policy is set for {order.currency}, so every refund needs one approver.")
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
        yield "The customer is not signed in, and has given only the order's number and e-mail address."
    if facts.order.differences.exists():
        yield "The ledger and the gateway disagree about this order."
    for entry in facts.transcript:
        if entry.rule_action in _GUARDRAIL:
            yield f"The guardrail rule “{entry.data['rule']}” {_GUARDRAIL[entry.rule_action]}."


def _history(order: Order, earlier: Collection[Refund]) -> Iterator[str]:
    if elsewhere := refunded_elsewhere(order, earlier):
        yield f"The shop has already refunded {display_amount(elsewhere, order.currency)} of this order."
    if granted := sum(row.amount for row in earlier if row.status not in _EARLIER):
        yield f"Earlier refunds on this order come to {display_amount(granted, order.currency)}."
    latest = {row.status: row for row in earlier if row.status in _EARLIER}
    for status, row in latest.items():
        yield _EARLIER[status].format(row.amount_text)


def _limits(policy: RefundPolicy, facts: Circumstances, amount: int) -> Iterator[str]:
    show, order = partial(display_amount, currency=policy.currency), facts.order
    if amount > policy.order_limit:
        yield f"It is over the automatic limit of {show(policy.order_limit)} an order."
    else:
        adding, over = amount + facts.unstored, "It brings {} to {}, over the limit of {}."
        total = adding + _automatic(policy, CUSTOMER_WINDOW, order__customer=order.customer_id)
        if total > (limit := policy.customer_limit):
            yield over.format("this customer's automatic refunds in 30 days", show(total), show(limit))
        if (cap := policy.daily_cap) is not None and (total := adding + _automatic(policy, CAP_WINDOW)) > cap:
            yield over.format("all automatic refunds in 24 hours", show(total), show(cap))
    if needs_two(policy, order, facts.earlier, amount):
        yield f"Refunds of over {show(policy.two_approvers_above or 0)} on one order need two approvers."


def _automatic(policy: RefundPolicy, window: timedelta, **which: Any) -> int:
    """The caller holds the policy's lock, or two requests could both fit under a limit."""
    rows = Refund.objects.filter(approval=None, currency=policy.currency, status__in=COUNTED, **which)
    return rows.filter(created_at__gte=timezone.now() - window).aggregate(sum=Sum("amount"))["sum"] or 0


def _eligibility(policy: RefundPolicy, order: Order) -> Iterator[str]:
    if order.status not in policy.order_states:
        yield f"The order is {order.status}, which does not qualify for an automatic refund."
    event, at = ("delivered", order.delivered_at) if order.delivered_at else ("placed", order.placed_at)
    if policy.return_days and (days := (timezone.now() - at).days) > policy.return_days:
        yield f"The order was {event} {days} days ago, outside the {policy.return_days}-day return window."
