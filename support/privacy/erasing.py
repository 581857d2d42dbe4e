"""Erase one customer: all of it at once, or nothing."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext_noop

from support.accounts.actions import audit
from support.conversations.models import Customer
from support.conversations.notices import notify_staff
from support.core.errors import Conflict
from support.orders.models import OrderImport
from support.orders.storing import writing_orders

from .deleting import BLANK_ORDER, delete_conversations, forget_customers
from .holdings import Holdings
from .models import Retention
from .scrubbing import request_scrub

LOCK_WAIT_MS = 5000
IN_FLIGHT = gettext_noop(
    "A refund or a change of this customer's is not finished. "
    "Decide it, or record its outcome, under Approvals in the console. Then erase them."
)


def erase_customer(customer: Customer, *, by: User | None) -> dict[str, int]:
    """Return how much there was. The refusals are in English, since the API passes them on."""
    with writing_orders(wait_ms=LOCK_WAIT_MS):
        holdings = Holdings.of(customer)
        # Conversations are always locked first. A new one can then begin until its customer is locked.
        locking = holdings.conversations.select_for_update(no_key=True).order_by("pk")
        list(locking.values("pk"))
        if customer not in holdings.people.select_for_update():
            raise Conflict(gettext_noop("This customer has already been erased."))
        ids = list(locking.values_list("pk", flat=True))
        list(holdings.orders.select_for_update(no_key=True).values("pk"))
        if holdings.has_work_in_flight():
            raise Conflict(IN_FLIGHT)
        if customer.external_id is not None:
            _delete_uploads()
        counts = holdings.counts()
        audit("customer.erased", customer, actor=by, **counts)
        delete_conversations(ids)
        holdings.orders.update(**BLANK_ORDER)
        forget_customers(holdings.people)
        Retention.objects.get_or_create(pk=1)  # Its hourly run removes the refunds' marks in time.
        request_scrub()
        transaction.on_commit(notify_staff)
    return counts


def _delete_uploads() -> None:
    if any(upload.state == upload.State.IMPORTING for upload in OrderImport.objects.select_for_update()):
        raise Conflict(gettext_noop("Orders are being imported. Try again in a minute."))
    OrderImport.objects.all().delete()
