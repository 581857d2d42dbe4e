"""What is left to refund, and which requests need a person."""

from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal

from django.db.models import Q, Sum
from django.utils import timezone

from agents_app.runtime.values import Entry
from support.core.errors import Refused
from support.core.money import display_amount, to_minor
from support.orders.models import Order

from .models import COUNTED, Refund, RefundPolicy, Status

WINDOW = timedelta(days=30)


def refundable(order: Order, refunds: Iterable[Refund]) -> int:
    counted = sum(refund.amount for refund in refunds if refund.status in COUNTED)
    return max(0, order.total - order.refunded - counted)


def check_balance(order: Order, others: Iterable[Refund], amount: int) -> None:
    if amount > (left := refundable(order, others)):
        message = f"Only {display_amount(left, order.currency)} is left to refund on this order."
        raise Refused(message, code="over_balance")


def checked_amount(order: Order, others: Iterable[Refund], amount: Decimal) -> int:
    """The amount in minor units, if it can be refunded."""
    if not (minor := to_minor(amount, order.currency)):
        raise Refused("The amount must be more than zero.", code="invalid_amount")
    check_balance(order, others, minor)
    return minor


def reasons_from_guardrails(transcript: Iterable[Entry]) -> list[str]:
    """For the whole conversation, since agents go on reading what was flagged or went unchecked."""
    what_it_did = {"flag": "flagged this conversation", "failed": "could not check this conversation"}
    reasons = (
        f"The guardrail rule “{entry.data['rule']}” {what_it_did[entry.rule_action]}."
        for entry in transcript
        if entry.rule_action in what_it_did
    )
    return list(dict.fromkeys(reasons))


def reasons_to_flag(
    policy: RefundPolicy | None, order: Order, earlier: list[Refund], amount: int, *, unstored: int = 0
) -> list[str]:
    """No reasons means that the refund is approved. The caller holds the policy's lock.

    `unstored` is what a dry run has approved so far.
    """
    reasons = []
    if policy is None:
        reasons.append(f"No automatic limit is set for {order.currency}, so every refund needs a person.")
    else:
        limit = display_amount(policy.automatic_limit, order.currency)
        if amount > policy.automatic_limit:
            reasons.append(f"It is over the automatic limit of {limit}.")
        elif (total := amount + unstored + _paid_automatically(order)) > policy.automatic_limit:
            together = display_amount(total, order.currency)
            reasons.append(
                f"With this customer's earlier automatic refunds it makes {together}, over {limit}."
            )
    if any(refund.approval_id or refund.status in (Status.FLAGGED, Status.FAILED) for refund in earlier):
        reasons.append("An earlier request on this order needed a person.")
    if order.status == Order.Status.CANCELLED:
        reasons.append("The order is cancelled, so the shop may have refunded it already.")
    return reasons


def _paid_automatically(order: Order) -> int:
    """On this order ever, and to this customer lately, so that splitting a request gains nothing."""
    recent = Q(order__customer=order.customer_id, created_at__gte=timezone.now() - WINDOW)
    automatic = Refund.objects.filter(approval=None, currency=order.currency, status__in=COUNTED)
    return automatic.filter(Q(order=order) | recent).aggregate(sum=Sum("amount"))["sum"] or 0
