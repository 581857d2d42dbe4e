"""Locks are taken in one order: conversation, policy, order, refund."""

from contextlib import AbstractContextManager
from typing import TypeVar

from django.db import connection
from django.db.models import Model, OuterRef, Subquery
from django.utils.translation import gettext_noop

from support.conversations.models import Customer
from support.core.errors import Refused
from support.core.lock_waits import refusing_if_locked
from support.orders.models import Order

from .models import RefundPolicy

LOCK_WAIT_MS = 1500

Row = TypeVar("Row", bound=Model)


def lock_policy_and_order(seen: Order) -> tuple[RefundPolicy | None, Order]:
    with _briefly_waiting():
        policy = RefundPolicy.objects.select_for_update().filter(currency=seen.currency).first()
        return policy, _locked_order(seen.pk)


def lock_order(pk: int) -> Order:
    with _briefly_waiting():
        return _locked_order(pk)


def lock_if_free(model: type[Row], pk: object) -> Row | None:
    """For a caller that can come back, or that would otherwise take its locks out of order."""
    return model._default_manager.select_for_update(skip_locked=True, no_key=True).filter(pk=pk).first()


def _locked_order(pk: int) -> Order:
    """With its customer's `external_id`. A join would lose an order that an import has just given another."""
    customer = Subquery(Customer.objects.filter(pk=OuterRef("customer")).values("external_id"))
    return Order.objects.select_for_update(no_key=True).annotate(external_id=customer).get(pk=pk)


def _briefly_waiting() -> AbstractContextManager[None]:
    """An import holds its orders for long."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SET LOCAL lock_timeout = {LOCK_WAIT_MS}")
    message = gettext_noop("This order is being updated. Try again in a minute.")
    return refusing_if_locked(Refused(message, code="busy"))
