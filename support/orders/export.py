from datetime import date
from typing import TYPE_CHECKING

from defusedcsv import csv

from support.core.money import plain_amount

from .columns import COLUMNS, OrderRow
from .defusing import keep_apostrophe
from .models import Order

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

_FIELDS = {"order_id": "number", "customer_id": "customer__external_id"}


def export_orders(output: "SupportsWrite[str]") -> None:
    """Stream every order as CSV that imports to the same orders."""
    writer = csv.writer(output)
    writer.writerow(COLUMNS)
    stored = Order.objects.order_by("number").values_list(*(_FIELDS.get(name, name) for name in COLUMNS))
    for order in map(OrderRow._make, stored.iterator()):
        writer.writerow(_cell(value, order.currency) for value in order)


def _cell(value: str | int | date | None, currency: str) -> str:
    if isinstance(value, int):
        return plain_amount(value, currency)
    if isinstance(value, date):
        return value.isoformat()
    return keep_apostrophe(value or "")
