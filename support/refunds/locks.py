"""Locks are taken in one order: conversation, policy, order, refund."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db import OperationalError, connection
from django.db.models import Model
from psycopg.errors import LockNotAvailable

from support.core.errors import Refused
from support.orders.models import Order

from .models import RefundPolicy

LOCK_WAIT_MS = 1500

Row = TypeVar("Row", bound=Model)


def lock_policy(currency: str) -> RefundPolicy | None:
    with _briefly_waiting():
        return RefundPolicy.objects.select_for_update().filter(currency=currency).first()


def lock_order(pk: int) -> Order:
    with _briefly_waiting():
        return Order.objects.select_for_update(no_key=True).get(pk=pk)


def lock_if_free(model: type[Row], pk: object) -> Row | None:
    """For a caller that can come back, or that would otherwise take its locks out of order."""
    return model._default_manager.select_for_update(skip_locked=True, no_key=True).filter(pk=pk).first()


@contextmanager
def _briefly_waiting() -> Iterator[None]:
    """An import holds its orders for long, and a database thread that waits serves no other chat."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SET LOCAL lock_timeout = {LOCK_WAIT_MS}")
    try:
        yield
    except OperationalError as error:
        if not isinstance(error.__cause__, LockNotAvailable):
            raise
        raise Refused("This order is being updated. Try again in a minute.", code="busy") from None
