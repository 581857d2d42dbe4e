"""What no import, API call or edit in the admin may do to an order."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.utils.translation import gettext

from agents_app.wording import labelled
from support.core.errors import Refused
from support.core.money import display_amount
from support.core.table import row_name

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
            gettext(
                "Order “%(number)s” has refunds in the ledger, so its customer and currency cannot change. "
                "Keep “%(customer_id)s” and %(old_currency)s."
            )
            % {"number": order.number, "customer_id": before.customer_id, "old_currency": before.currency},
        )
    return changes


def _at_its_row(entry: Entry, problem: str) -> Refused:
    return Refused(labelled(row_name(entry.row), problem) if entry.row else problem)


def _check_refunded(before: OrderRow, after: OrderRow, kept: Collection[str]) -> None:
    if "refunded" in kept and after.refunded and before.currency != after.currency:
        raise Refused(
            gettext(
                "Order “%(order_id)s” changes to %(currency)s, but what the shop refunded is stored in "
                "%(old_currency)s. Give refunded too."
            )
            % {"order_id": after.order_id, "currency": after.currency, "old_currency": before.currency}
        )
    if after.refunded > after.total:
        raise Refused(
            gettext(
                "Order “%(order_id)s” would have %(refunded)s refunded of a total of %(total)s. "
                "Correct total or refunded."
            )
            % {
                "order_id": after.order_id,
                "refunded": display_amount(after.refunded, after.currency),
                "total": display_amount(after.total, after.currency),
            }
        )
