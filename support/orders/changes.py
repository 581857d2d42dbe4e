"""What neither an import nor the admin may do to an order."""

from collections.abc import Sequence
from typing import NamedTuple

from support.core.errors import Refused
from support.core.money import display_amount

from .models import Order


class Terms(NamedTuple):
    """The part of an order that refunds rely on."""

    number: str
    customer_id: str
    """The shop's own ID."""
    currency: str
    total: int
    refunded: int | None
    """None keeps the stored amount."""


def lock_and_check(changes: Sequence[Terms]) -> int:
    """Refuse terms that would corrupt a balance, and return how many of the orders exist.

    Call it in the transaction that writes them: the locks keep a refund from arriving in between.
    """
    rows = (
        Order.objects.select_for_update(of=["self"])
        .filter(number__in=[change.number for change in changes])
        .order_by("number")
        .values_list("number", "customer__external_id", "currency", "total", "refunded")
    )
    stored = {row[0]: Terms._make(row) for row in rows}
    moved = []
    for change in changes:
        before = stored.get(change.number, change)
        _check_refunded(before, change)
        if (before.customer_id, before.currency) != (change.customer_id, change.currency):
            moved.append(change.number)
    if order := Order.objects.filter(number__in=moved, refunds__isnull=False).first():
        before = stored[order.number]
        raise Refused(
            f"Order “{order.number}” has refunds in the ledger, so its customer and currency cannot change. "
            f"Keep “{before.customer_id}” and {before.currency}."
        )
    return len(stored)


def _check_refunded(before: Terms, change: Terms) -> None:
    refunded = change.refunded
    if refunded is None:
        refunded = before.refunded or 0
        if refunded and before.currency != change.currency:
            raise Refused(
                f"Order “{change.number}” changes to {change.currency}, but what the shop refunded "
                f"is stored in {before.currency}. Add a refunded column."
            )
    if refunded > change.total:
        raise Refused(
            f"Order “{change.number}” would have {display_amount(refunded, change.currency)} refunded of a "
            f"total of {display_amount(change.total, change.currency)}. Correct total or refunded."
        )
