"""Locks are taken in one order: conversation, policy, order, refund."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal
from functools import partial
from typing import Any
from uuid import UUID

from django.db import OperationalError, connection, transaction
from django.utils import timezone
from psycopg.errors import LockNotAvailable

from agents_app.runtime.values import Kind
from support.accounts.actions import display_name
from support.approvals.models import Approval
from support.conversations.models import Conversation, Event
from support.conversations.revisions import ERASED
from support.core.background import wake
from support.core.errors import Refused
from support.orders.models import Order

from .ledger import announce, audit_status, move
from .models import Refund, RefundPolicy, Status
from .policy import check_balance, checked_amount, reasons_from_guardrails, reasons_to_flag

KIND = "refund"
PAY_TASK = "support.refunds.tasks.pay"
MAX_REASON_CHARACTERS = 1000
LOCK_WAIT_MS = 1500
# A turn releases its payout as it ends, so that "paid" follows its reply. This is for a turn that dies.
TURN_GRACE = timedelta(seconds=10)


def request_refund(
    conversation: Conversation, order: Order, amount: Decimal, reason: str, *, request_seq: int
) -> tuple[Refund, bool]:
    """Write a ledger row, approved or flagged, and say whether it is new. It never pays.

    The caller has locked the conversation.
    """
    currency = order.currency
    with _briefly_waiting():
        policy = RefundPolicy.objects.select_for_update().filter(currency=currency).first()
        order = _lock_order(order.pk)
    if (order.customer_id, order.currency) != (conversation.customer_id, currency):
        raise Refused("The order has just changed. Look it up again.", code="order_changed")
    earlier = list(order.refunds.all())
    for refund in earlier:
        if (refund.conversation_id, refund.request_seq) == (conversation.pk, request_seq):
            return refund, False
    minor = checked_amount(order, earlier, amount)

    refund = Refund(
        conversation=conversation,
        order=order,
        request_seq=request_seq,
        amount=minor,
        currency=currency,
        reason=reason[:MAX_REASON_CHARACTERS],
    )
    guardrails = [event.as_entry() for event in conversation.events.filter(kind=Kind.GUARDRAIL)]
    if reasons := reasons_to_flag(policy, order, earlier, minor) + reasons_from_guardrails(guardrails):
        refund.status = Status.FLAGGED
        refund.approval = Approval.objects.create(
            kind=KIND,
            conversation=conversation,
            title=f"Refund on {order.number}",
            amount=minor,
            currency=currency,
            reasons=reasons,
        )
    else:
        refund.status, refund.due_at = Status.APPROVED, timezone.now() + TURN_GRACE
    refund.save(force_insert=True)
    audit_status(refund, None)
    announce(conversation, refund)
    return refund, True


def carry_out_decision(conversation: Conversation, approval: Approval) -> None:
    with _briefly_waiting():
        order = _lock_order(approval.refund.order_id)
    refund = order.refunds.get(approval=approval)
    approver, asked = approval.decided_by, refund.amount
    if approval.status == Approval.Status.APPROVED:
        # An import may have lowered the balance while the request waited.
        check_balance(order, order.refunds.exclude(pk=refund.pk), approval.amount)
        move(refund, Status.APPROVED, actor=approver, amount=approval.amount, due_at=timezone.now())
        transaction.on_commit(partial(wake, PAY_TASK, refund.pk))
    else:
        move(refund, Status.REJECTED, actor=approver)
    announce(conversation, refund, author=display_name(approver) if approver else "", asked=asked)


def release_payouts(refund_ids: Collection[UUID]) -> None:
    Refund.objects.filter(pk__in=refund_ids, status=Status.APPROVED).update(due_at=timezone.now())
    for refund_id in refund_ids:
        wake(PAY_TASK, refund_id)


def erase_reasons(event: Event, **_: Any) -> None:
    """A reason is a model's words, and may repeat a message that has been redacted."""
    lines = event.conversation.events.filter(kind=Kind.REFUND, seq__lt=event.seq)
    earlier = [line.data["refund"] for line in lines]
    event.conversation.refunds.exclude(pk__in=earlier).update(reason=ERASED)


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


def _lock_order(pk: int) -> Order:
    return Order.objects.select_for_update().get(pk=pk)
