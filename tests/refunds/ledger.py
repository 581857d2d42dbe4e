"""Short ways to drive the ledger and read it back."""

from datetime import timedelta
from decimal import Decimal
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from support.approvals.actions import Decision
from support.conversations.actions import open_conversation
from support.conversations.log import lock_conversation
from support.orders.models import Order
from support.refunds import requests
from support.refunds.models import Refund, RefundPolicy
from tests.helpers.desk import settle, sweep

APPROVE, REJECT = Decision(approve=True), Decision(approve=False)


def ago(**span):
    return timezone.now() - timedelta(**span)


def set_policy(**fields):
    RefundPolicy.objects.update(**fields)


def request(desk, amount, number="ORD-1"):
    """As an agent's tool does, in a new conversation. Its payout waits for a sweep after the lease."""
    order = Order.objects.get(number=number)
    conversation = open_conversation(order.customer, desk.team)
    with transaction.atomic():
        locked = lock_conversation(conversation.pk)
        return requests.request_refund(locked, order, Decimal(str(amount)), "Broken", request_seq=1)[0]


def raise_by_hand(desk, amount, number="ORD-1", by=None, **options):
    order, options = Order.objects.get(number=number), {"key": uuid4()} | options
    refund = requests.raise_refund(order, str(amount), "Goodwill", by=by or desk.olga, **options)
    status(refund)
    return refund


def reasons(refund):
    return refund.approval.reasons if refund.approval else []


def status(refund):
    settle()
    refund.refresh_from_db()
    return refund.status


def sweep_after_the_lease():
    settle()
    Refund.objects.exclude(due_at=None).update(due_at=ago(seconds=1), lease_until=None)
    sweep()
    settle()


def sent(fake):
    """The amounts on a gateway's books."""
    return [refund.amount for refund in fake.refunds if refund.state != "failed"]
