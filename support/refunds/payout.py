"""Pay an approved refund exactly once, however often this runs and wherever it is killed."""

import logging
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from agents_app.runtime.values import Escalation
from support.accounts.actions import display_name
from support.conversations.actions import queue_for_a_person, stop_turn
from support.conversations.log import lock_conversation
from support.conversations.models import Owner
from support.conversations.notices import notify_staff
from support.conversations.text import masked
from support.core.database import on_database_thread
from support.core.errors import Conflict, Refused

from .gateways import GATEWAYS
from .gateways.base import Declined, Payout
from .ledger import announce, move
from .models import Refund, Status

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=10)
MAX_REFERENCE_CHARACTERS = 200


def pay_refund(refund_id: UUID | str) -> None:
    claim = on_database_thread(claim_payout, refund_id).result()
    if claim is None:
        return
    refund, may_have_been_sent = claim
    gateway = GATEWAYS[refund.gateway]
    payout = Payout(refund.pk, refund.amount, refund.currency, refund.order.payment_ref)
    try:
        reference = (gateway.find(payout) if may_have_been_sent else None) or gateway.pay(payout)
    except Declined as declined:
        on_database_thread(fail_payout, refund, str(declined)).result()
    except Exception:
        logger.exception("The gateway gave no answer on refund %s. It will be asked again.", refund.pk)
    else:
        on_database_thread(_settle, refund, reference).result()


@transaction.atomic
def claim_payout(refund_id: UUID | str) -> tuple[Refund, bool] | None:
    """Take the row's lease, and say whether an earlier attempt may have reached the gateway."""
    due = Refund.objects.filter(pk=refund_id, due_at__lte=timezone.now())
    if not due.update(due_at=timezone.now() + LEASE):
        return None
    refund = Refund.objects.select_related("order").get(pk=refund_id)
    if refund.status == Status.PAYING:
        return refund, True
    move(refund, Status.PAYING, gateway=settings.REFUND_GATEWAY)
    return refund, False


@transaction.atomic
def record_payout(refund: Refund, reference: str, *, by: User) -> None:
    """Finance has paid outside Switchboard."""
    conversation = lock_conversation(refund.conversation_id)
    reference = masked(conversation, reference)
    if not 0 < len(reference) <= MAX_REFERENCE_CHARACTERS:
        raise Refused(f"Enter the payment's reference, in {MAX_REFERENCE_CHARACTERS} characters at most.")
    move(refund, Status.PAID, actor=by, reference=reference, due_at=None)
    announce(conversation, refund, author=display_name(by))


@transaction.atomic
def fail_payout(refund: Refund, why: str, *, by: User | None = None) -> None:
    """The money has definitely not gone out. The customer is told, and gets a person."""
    conversation = lock_conversation(refund.conversation_id)
    move(refund, Status.FAILED, actor=by, due_at=None)
    escalations = []
    if conversation.owner == Owner.AGENT:
        escalations = stop_turn(conversation)
        reason = f"The refund on {refund.order} could not be paid: {masked(conversation, why)}"
        escalations.append(queue_for_a_person(conversation, Escalation(reason), author=""))
    announce(conversation, refund, *escalations, author=display_name(by) if by else "")


@transaction.atomic
def _settle(refund: Refund, reference: str | None) -> None:
    conversation = lock_conversation(refund.conversation_id)
    if reference is None:
        Refund.objects.filter(pk=refund.pk).update(due_at=None)
        transaction.on_commit(notify_staff)
        return
    try:
        move(refund, Status.PAID, reference=reference, due_at=None)
    except Conflict:
        return  # This attempt outlived its lease, and a later one has recorded the same payout.
    announce(conversation, refund)
