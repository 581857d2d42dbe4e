"""The one way in which imports and the API write orders."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.utils.translation import gettext

from support.conversations.models import Customer
from support.core.errors import Conflict
from support.core.lock_waits import refusing_if_locked
from support.core.table import PROGRESS_EVERY, Progress, no_progress

from .changes import Change, plan_changes
from .columns import COLUMNS
from .entries import Entry
from .models import Order
from .summary import Summary
from .upsert import upsert

BATCH = 1000
_WRITERS_LOCK = int.from_bytes(b"orders")


@contextmanager
def writing_orders(*, wait_ms: int = 0) -> Iterator[None]:
    """A transaction that is the only one to write orders. With `wait_ms`, it waits no longer for its turn.

    Row locks would not do: two writers may bring the same new order, or the same new customers.
    """
    busy = Conflict(gettext("An import is writing orders, so nothing was stored. Try again in a minute."))
    with refusing_if_locked(busy), transaction.atomic():
        if connection.vendor == "postgresql":  # SQLite has one writer anyway.
            with connection.cursor() as cursor:
                cursor.execute(
                    f"SET LOCAL lock_timeout = {wait_ms}; SELECT pg_advisory_xact_lock({_WRITERS_LOCK})"
                )
        yield


def compare(entries: list[Entry], summary: Summary, progress: Progress) -> None:
    """Check and count as `store` does, but neither lock nor write."""
    for batch in _batches(entries, progress, gettext("Checked %(done)s of %(total)s orders")):
        summary.count(plan_changes(batch, lock=False))


def store(entries: list[Entry], summary: Summary, progress: Progress = no_progress) -> None:
    """Call it within `writing_orders`."""
    for batch in _batches(entries, progress, gettext("Wrote %(done)s of %(total)s orders")):
        changes = plan_changes(batch, lock=True)
        summary.count(changes)
        _write([change for change in changes if change.after != change.before])


def _write(changes: list[Change]) -> None:
    if not changes:
        return
    orders = [(after, entry.customer_name) for entry, _, after in changes if after]
    customers: dict[str, dict[str, str]] = {}
    for order, name in orders:
        if not customers.get(order.customer_id, {}).get("email"):
            customers[order.customer_id] = {
                "external_id": order.customer_id,
                "email": order.email,
                "name": name,
            }
    upsert(Customer, list(customers.values()), key="external_id", update=())
    keys = dict(Customer.objects.filter(external_id__in=customers).values_list("external_id", "pk"))
    rows = [
        order._asdict() | {"number": order.order_id, "customer_id": keys[order.customer_id]}
        for order, _ in orders
    ]
    upsert(Order, rows, key="number", update=COLUMNS[1:])


def _batches(entries: list[Entry], progress: Progress, wording: str) -> Iterator[list[Entry]]:
    for start in range(0, len(entries), BATCH):
        if start and start % PROGRESS_EVERY == 0:
            progress(wording % {"done": f"{start:,}", "total": f"{len(entries):,}"})
        yield entries[start : start + BATCH]
