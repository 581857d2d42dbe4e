from typing import TYPE_CHECKING

from defusedcsv import csv

from .columns import COLUMNS, OrderRow
from .defusing import keep_apostrophe
from .models import Order
from .stored import as_rows, as_text

if TYPE_CHECKING:
    from _typeshed import SupportsWrite


def export_orders(output: "SupportsWrite[str]") -> None:
    """Stream every order as CSV that imports to the same orders."""
    writer = csv.writer(output)
    writer.writerow(COLUMNS)
    for order in map(OrderRow._make, as_rows(Order.objects.all()).iterator()):
        writer.writerow(map(keep_apostrophe, as_text(order).values()))
