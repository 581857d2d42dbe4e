"""What the approval queue does to a flagged refund, and the customer's way to take one back."""

from collections.abc import Collection
from functools import partial
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from support.approvals.actions import withdraw
from support.approvals.handlers import Stakes
from support.approvals.models import Approval
from support.conversations.log import lock_conversation
from support.conversations.models import Conversation
from support.conversations.text import speaking
from support.core.errors import Conflict, Refused
from support.orders.models import Order

from .actions import close_follow_up
from .balance import check_balance
from .ledger import announce, move, wake_payout
from .locks import lock_if_free, lock_order
from .models import Refund, RefundPolicy, Status
from .policy import needs_two


def weigh(approval: Approval, amount: int) -> Stakes:
    order = lock_order(approval.refund.order_id)
    others = other_refunds(approval.refund)
    check_balance(order, others, amount)  # An import may have lowered it while the request waited.
    return stakes_of(order, others, amount)


def other_refunds(refund: Refund) -> list[Refund]:
    others = Refund.objects.filter(order=refund.order_id).exclude(pk=refund.pk).order_by("created_at")
    return list(others.select_related("approval__first_approver", "approval__decided_by"))


def stakes_of(order: Order, others: Collection[Refund], amount: int) -> Stakes:
    policy = RefundPolicy.objects.filter(currency=order.currency).first()
    related = [row.approval for row in others if row.approval and row.status != Status.FAILED]
    return Stakes(needs_two(policy, order, others, amount), related)


def carry_out(conversation: Conversation, approval: Approval) -> None:
    refund, actor = approval.refund, approval.decided_by
    if approval.status == Approval.Status.APPROVED:
        move(refund, Status.APPROVED, actor=actor, amount=approval.amount, due_at=timezone.now())
        transaction.on_commit(partial(wake_payout, refund.pk))
        unpaid = refund.order.refunds.filter(needs_follow_up=True, moved_at__lte=refund.created_at)
        if made_good := unpaid.filter(amount__lte=refund.amount).order_by("amount").last():
            close_follow_up(made_good, by=actor)
    else:
        move(refund, Status(approval.status), actor=actor)
    announce(conversation, refund, by=actor, asked=approval.asked)


@transaction.atomic
def withdraw_refund(conversation_id: UUID, refund_id: UUID) -> None:
    """The refusals are for the customer."""
    conversation = lock_conversation(conversation_id)
    refund = conversation.refunds.filter(pk=refund_id).first()
    with speaking(conversation.language):
        if refund is None:
            raise Refused(_("This conversation has no such refund."), code="not_found")
        if refund.status == Status.WITHDRAWN:
            return
        if refund.status != Status.FLAGGED or refund.approval_id is None:
            raise Conflict(_("This request is no longer waiting, so it cannot be withdrawn."))
    withdraw(conversation, refund.approval_id)


def nothing_waiting() -> Refused:
    return Refused("No request on this order is waiting, so none can be withdrawn.", code="nothing_waiting")


def withdraw_waiting(conversation: Conversation, order: Order, *, request_seq: int) -> list[Refund]:
    """For an agent, under the conversation's lock. Someone not signed in can take back only their own."""
    # A turn that runs again must not take back what it asked for the first time round.
    waiting = order.refunds.filter(status=Status.FLAGGED).exclude(
        conversation=conversation, request_seq=request_seq
    )
    if order.customer_id != conversation.customer_id:
        waiting = waiting.filter(conversation=conversation)
    refunds = list(waiting.order_by("created_at"))
    if not refunds:
        raise nothing_waiting()
    for refund in refunds:
        assert refund.approval_id
        is_here = refund.conversation_id == conversation.pk
        if (
            its_own := conversation if is_here else lock_if_free(Conversation, refund.conversation_id)
        ) is None:
            raise Refused("The request is being worked on. Try again.", code="busy")
        withdraw(its_own, refund.approval_id)
        refund.refresh_from_db()
    return refunds
