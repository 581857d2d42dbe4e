"""What no import, API call or edit in the admin may do to an order."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from support.core.errors import Refused
from support.core.money import display_amount

from .columns import OrderRow
from .entries import Entry
from .models import Order
from .stored import stored_orders


class Change(NamedTuple):
    entry: Entry
    before: OrderRow | None
    after: OrderRow | None
    """None where the order is left out."""


def plan_changes(entries: Sequence[Entry], *, lock: bool) -> list[Change]:
    """Work out what each order would become, and refuse whatever would corrupt a balance."""
    stored = stored_orders([entry.order.order_id for entry in entries], lock=lock)
    changes, moved = [], {}
    for entry in entries:
        before = stored.get(entry.order.order_id)
        if entry.unpaid and not before:
            changes.append(Change(entry, None, None))
            continue
        try:
            after = entry.applied_to(before) if before else entry.order
            _check_refunded(before or after, after, entry.kept)
        except Refused as refusal:
            raise _at_its_row(entry, str(refusal)) from None
        changes.append(Change(entry, before, after))
        if before and (before.customer_id, before.currency) != (after.customer_id, after.currency):
            moved[before.order_id] = entry
    if order := Order.objects.filter(number__in=moved, refunds__isnull=False).first():
        before = stored[order.number]
        raise _at_its_row(
            moved[order.number],
            f"Order “{order.number}” has refunds in the ledger, so its customer and currency cannot change. "
            f"Keep “{before.customer_id}” and {before.currency}.",
        )
    return changes


def _at_its_row(entry: Entry, problem: str) -> Refused:
    return Refused(f"Row {entry.row}: {problem}" if entry.row else problem)


def _check_refunded(before: OrderRow, after: OrderRow, kept: Collection[str]) -> None:
    if "refunded" in kept and after.refunded and before.currency != after.currency:
        raise Refused(
            f"Order “{after.order_id}” changes to {after.currency}, but what the shop refunded "
            f"is stored in {before.currency}. Give refunded too."
        )
    if after.refunded > after.total:
        raise Refused(
            f"Order “{after.order_id}” would have {display_amount(after.refunded, after.currency)} refunded "
            f"of a total of {display_amount(after.total, after.currency)}. Correct total or refunded."
        )
