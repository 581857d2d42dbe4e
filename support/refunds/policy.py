"""What is left to refund, and which requests need a person."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Q, Sum
from django.utils import timezone

from support.core.money import display_amount
from support.orders.models import Order

from .models import COUNTED, Refund, RefundPolicy, Status

WINDOW = timedelta(days=30)


def refundable(order: Order, refunds: Iterable[Refund]) -> int:
    counted = sum(refund.amount for refund in refunds if refund.status in COUNTED)
    return max(0, order.total - order.refunded - counted)


def reasons_to_flag(
    policy: RefundPolicy | None, order: Order, earlier: list[Refund], amount: int
) -> list[str]:
    """No reasons means that the refund is approved. The caller holds the policy's lock."""
    reasons = []
    if policy is None:
        reasons.append(f"No automatic limit is set for {order.currency}, so every refund needs a person.")
    else:
        limit = display_amount(policy.automatic_limit, order.currency)
        if amount > policy.automatic_limit:
            reasons.append(f"It is over the automatic limit of {limit}.")
        elif (total := amount + _paid_automatically(order)) > policy.automatic_limit:
            together = display_amount(total, order.currency)
            reasons.append(
                f"With this customer's earlier automatic refunds it makes {together}, over {limit}."
            )
    if any(refund.approval_id or refund.status == Status.FAILED for refund in earlier):
        reasons.append("An earlier request on this order needed a person.")
    if order.status == Order.Status.CANCELLED:
        reasons.append("The order is cancelled, so the shop may have refunded it already.")
    return reasons


def _paid_automatically(order: Order) -> int:
    """On this order ever, and to this customer lately, so that splitting a request gains nothing."""
    recent = Q(order__customer=order.customer_id, created_at__gte=timezone.now() - WINDOW)
    automatic = Refund.objects.filter(approval=None, currency=order.currency, status__in=COUNTED)
    return automatic.filter(Q(order=order) | recent).aggregate(sum=Sum("amount"))["sum"] or 0
