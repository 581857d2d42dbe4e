"""Pay an approved refund exactly once, however often this runs and wherever it is killed.

The row is `paying` on disk before anything is sent. From then on it is looked up before it is sent again.
"""

import logging
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from support.conversations.log import lock_conversation
from support.conversations.models import Conversation
from support.conversations.notices import notify_staff
from support.conversations.text import masked
from support.core.database import on_database_thread
from support.core.errors import Refused
from support.orders.models import Order

from .balance import check_balance
from .decisions import other_refunds
from .gateways import gateway_for, gateway_named, payout_of
from .gateways.base import Declined, NoAnswer, Receipt
from .ledger import announce, fail, move, unleased
from .locks import lock_if_free
from .models import MANUAL, Refund, RefundSettings, Status
from .policy import PAUSED
from .requests import ask_a_person
from .restoring import HELD, MAY_BE_PAID

logger = logging.getLogger(__name__)

TIMEOUTS_IN_A_LEASE = 3
LONGEST_WAIT = timedelta(minutes=15)
HELD_WAIT = timedelta(minutes=1)

_NOT_SENT = gettext_noop("The order has changed since this was approved. %(cause)s Nothing was sent.")
_NOT_SENT_AGAIN = gettext_noop(
    "The order has changed since this was approved. %(cause)s It is not sent again. Settle it by hand."
)


def pay_refund(refund_id: UUID | str) -> None:
    if (refund := on_database_thread(claim_payout, refund_id).result()) is None:
        return
    answer: Receipt | Declined | NoAnswer
    try:
        answer = _ask_gateway(refund)
    except (Declined, NoAnswer) as error:
        answer = error
    except Exception:
        logger.exception("The payout of refund %s met an error. It will be tried again.", refund.pk)
        answer = NoAnswer(gettext_noop("The payout met an unexpected error. The worker's log has it."))
    on_database_thread(record_answer, refund, answer).result()


@transaction.atomic
def claim_payout(refund_id: UUID | str) -> Refund | None:
    """Take the row's lease, if it is due and a gateway must be asked."""
    now = timezone.now()
    due = Refund.objects.filter(unleased(), pk=refund_id, due_at__lte=now)
    if (conversation_id := due.values_list("conversation", flat=True).first()) is None:
        return None
    conversation = lock_conversation(conversation_id)
    if (refund := due.select_related("order").first()) is None:
        return None
    if refund.status == Status.APPROVED and not _begin(conversation, refund):
        return None
    refund.attempts += 1
    refund.due_at = refund.lease_until = timezone.now() + TIMEOUTS_IN_A_LEASE * _timeout()
    refund.save(update_fields=["attempts", "due_at", "lease_until"])
    return refund


def _begin(conversation: Conversation, refund: Refund) -> bool:
    """Move an approved row on, and say whether it is now for a gateway to pay."""
    if (order := lock_if_free(Order, refund.order_id)) is None:
        return False  # An import may be changing the balance. The sweeper comes back.
    if (switches := RefundSettings.current()).restored_from:
        Refund.objects.filter(pk=refund.pk).update(problem=HELD, due_at=timezone.now() + HELD_WAIT)
        return False
    if refund.approval_id is None and switches.is_paused:
        move(refund, Status.FLAGGED, approval=ask_a_person(refund, [PAUSED], switches), due_at=None)
        announce(conversation, refund)
        return False
    gateway = refund.gateway or gateway_for(order)
    sent_at = None if gateway == MANUAL else timezone.now()
    terms = {"gateway": gateway, "payment_ref": order.payment_ref, "refunded_before": order.refunded}
    problem = MAY_BE_PAID if refund.is_restored and gateway == MANUAL else ""
    move(refund, Status.PAYING, actor=None, due_at=None, sent_at=sent_at, problem=problem, **terms)
    if shortfall := _shortfall(order, refund):
        fail(conversation, refund, _NOT_SENT % {"cause": shortfall})
        return False
    if gateway == MANUAL:
        transaction.on_commit(notify_staff)
    return gateway != MANUAL


def _shortfall(order: Order, refund: Refund) -> str:
    granted = [row for row in other_refunds(refund) if row.status != Status.FLAGGED]
    try:
        check_balance(order, granted, refund.amount)
    except Refused as refusal:
        return str(refusal)
    return ""


@transaction.atomic
def _clear_to_send_again(refund: Refund) -> None:
    """It cannot simply fail or go back to the queue, since an earlier attempt may yet go through."""
    if (order := lock_if_free(Order, refund.order_id)) is None:
        raise NoAnswer(gettext_noop("It is not sent again while its order is being updated."))
    if shortfall := _shortfall(order, refund):
        raise NoAnswer(_NOT_SENT_AGAIN % {"cause": shortfall})
    if (switches := RefundSettings.current()).restored_from:
        raise NoAnswer(HELD)
    if refund.approval_id is None and switches.is_paused:
        raise NoAnswer(gettext_noop("It is not sent again while automatic refunds are paused."))
    held = Refund.objects.filter(pk=refund.pk, lease_until=refund.lease_until)
    if not held.update(refunded_before=order.refunded, sent_at=timezone.now()):
        raise NoAnswer(gettext_noop("This attempt has outlived its lease."))


def _ask_gateway(refund: Refund) -> Receipt:
    gateway, payout = gateway_named(refund.gateway), payout_of(refund)
    if refund.attempts == 1 and not refund.is_restored:
        return gateway.pay(payout)
    if receipt := gateway.find(payout):
        return receipt
    if refund.reference or refund.status != Status.PAYING:
        raise NoAnswer(
            gettext_noop("The gateway once knew this payout, and now does not. It will not be sent again.")
        )
    on_database_thread(_clear_to_send_again, refund).result()
    try:
        return gateway.pay(payout)
    except Declined:
        # What it declines may be a repeat of an earlier attempt that has only just gone through.
        if receipt := gateway.find(payout):
            return receipt
        raise


@transaction.atomic
def record_answer(claimed: Refund, answer: Receipt | Declined | NoAnswer) -> None:
    conversation = lock_conversation(claimed.conversation_id)
    held = Refund.objects.filter(pk=claimed.pk, lease_until=claimed.lease_until)
    if (refund := held.select_for_update(of=["self"]).select_related("order").first()) is None:
        return  # This attempt has outlived its lease, and a later one knows better.
    # A webhook that came meanwhile has moved `due_at`, and may bring news that this answer lacks.
    asked_again_at = refund.due_at if refund.due_at != claimed.due_at else None
    refund.lease_until, refund.due_at, refund.problem = None, None, ""
    if isinstance(answer, Receipt):
        refund.reference = answer.reference
    match answer:
        case Declined():
            fail(conversation, refund, str(answer))
        case Receipt(state="failed"):
            fail(conversation, refund, answer.problem or gettext_noop("The gateway gave no reason."))
        case Receipt(state="paid") if refund.status == Status.PAYING:
            move(refund, Status.PAID)
            announce(conversation, refund)
        case NoAnswer() | Receipt(state="pending"):
            refund.problem = masked(conversation, str(answer)) if isinstance(answer, NoAnswer) else ""
            refund.due_at = timezone.now() + min(LONGEST_WAIT, _timeout() * 2 ** min(refund.attempts - 1, 16))
            transaction.on_commit(notify_staff)
    if refund.status != Status.FAILED:
        refund.due_at = asked_again_at or refund.due_at
    refund.save(update_fields=["lease_until", "due_at", "problem", "reference"])


def _timeout() -> timedelta:
    return timedelta(seconds=settings.GATEWAY_TIMEOUT)
