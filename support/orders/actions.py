from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import BinaryIO, TypeVar

from django.db import transaction

from support.conversations.models import Customer
from support.core.errors import Refused
from support.core.table import PROGRESS_EVERY, Progress, read_table

from .changes import Terms, lock_and_check
from .columns import LAYOUT, OrderRow
from .models import Order
from .reading import read_orders
from .upsert import upsert

BATCH = 1000

T = TypeVar("T")


@dataclass(frozen=True)
class ImportResult:
    created: int
    updated: int
    """Orders that were already stored, whether or not a value differed."""
    ignored_columns: list[str]


def import_orders(file: BinaryIO, name: str, progress: Progress | None = None) -> ImportResult:
    """Store every order of a CSV or xlsx file, or none. `name` is what a refusal calls the file."""
    progress = progress or (lambda line: None)
    try:
        table = read_table(file, LAYOUT, progress)
        # Sorted, so that two imports at once take their locks in one order.
        orders = sorted(read_orders(table), key=lambda order: order.order_id)
        columns, ignored = list(table.columns), table.ignored
        del table  # The raw cells take as much memory as the orders.
        updated = _store(orders, columns, progress)
    except Refused as refusal:
        raise Refused(f"Nothing was imported from {name}.\n{refusal}") from refusal
    return ImportResult(created=len(orders) - updated, updated=updated, ignored_columns=ignored)


@transaction.atomic
def _store(orders: list[OrderRow], columns: Collection[str], progress: Progress) -> int:
    customers = _customer_keys(orders)
    updated = stored = 0
    for batch in _batches(orders):
        updated += lock_and_check([_terms(order, columns) for order in batch])
        rows = [
            order._asdict() | {"number": order.order_id, "customer_id": customers[order.customer_id]}
            for order in batch
        ]
        upsert(Order, rows, key="number", update=[name for name in columns if name != "order_id"])
        stored += len(batch)
        if stored % PROGRESS_EVERY == 0:
            progress(f"Wrote {stored:,} of {len(orders):,} orders")
    return updated


def _terms(order: OrderRow, columns: Collection[str]) -> Terms:
    refunded = order.refunded if "refunded" in columns else None
    return Terms(order.order_id, order.customer_id, order.currency, order.total, refunded)


def _customer_keys(orders: list[OrderRow]) -> dict[str | None, int]:
    """Create the customers that are new, and map each one's external ID to its primary key."""
    emails: dict[str, str] = {}
    for order in orders:
        emails[order.customer_id] = emails.get(order.customer_id) or order.email
    keys: dict[str | None, int] = {}
    for batch in _batches(sorted(emails)):
        rows = [{"external_id": external_id, "email": emails[external_id]} for external_id in batch]
        upsert(Customer, rows, key="external_id", update=())
        keys.update(Customer.objects.filter(external_id__in=batch).values_list("external_id", "pk"))
    return keys


def _batches(values: list[T]) -> Iterator[list[T]]:
    return (values[start : start + BATCH] for start in range(0, len(values), BATCH))
