"""Stored orders, in the shape that files and the API use."""

from collections.abc import Collection
from datetime import date

from django.db.models import QuerySet

from support.core.money import plain_amount

from .columns import COLUMNS, OrderRow
from .models import Order

_FIELDS = {"order_id": "number", "customer_id": "customer__external_id"}


def as_rows(orders: QuerySet[Order]) -> QuerySet[Order, tuple]:
    return orders.order_by("number").values_list(*(_FIELDS.get(name, name) for name in COLUMNS))


def stored_orders(numbers: Collection[str], *, lock: bool = False) -> dict[str, OrderRow]:
    """Lock them in the transaction that will write them, so that no refund arrives in between."""
    # A stronger lock would also hold up each payout, whose row points at its order.
    orders = Order.objects.select_for_update(of=["self"], no_key=True) if lock else Order.objects.all()
    return {row[0]: OrderRow._make(row) for row in as_rows(orders.filter(number__in=numbers))}


def as_text(order: OrderRow) -> dict[str, str]:
    def text(value: str | int | date | None) -> str:
        if isinstance(value, int):
            return plain_amount(value, order.currency)
        return value.isoformat() if isinstance(value, date) else value or ""

    return dict(zip(COLUMNS, map(text, order), strict=True))
