"""The ways into the ledger. Each writes a row, approved or flagged, and never pays."""

from collections.abc import Collection
from datetime import timedelta
from decimal import Decimal
from functools import partial
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from agents_app.definitions.specs import live_team
from agents_app.runtime.values import Kind
from support.accounts.actions import audit
from support.approvals.models import Approval
from support.conversations.actions import open_conversation
from support.conversations.log import lock_conversation
from support.conversations.models import Conversation
from support.conversations.text import masked
from support.core.errors import Conflict, Refused
from support.core.money import to_minor
from support.identity.claims import orders_within_reach
from support.orders.models import Order

from .erasure_marks import erasure_marks
from .ledger import announce, audit_status, wake_payout
from .locks import lock_policy_and_order
from .models import MANUAL, Refund, RefundPolicy, RefundSettings, Status
from .policy import Circumstances, assess

KIND = "refund"
_TITLE = gettext_noop("Refund on %(order)s")
MAX_REASON_CHARACTERS = 1000
# A turn releases its payout as it ends, so that "paid" follows its reply. This is for a turn that dies.
TURN_GRACE = timedelta(seconds=10)


def request_refund(
    conversation: Conversation, order: Order, amount: Decimal, reason: str, *, request_seq: int
) -> tuple[Refund, bool]:
    """For an agent, under the conversation's lock. Also says whether the row is new."""
    policy, order, earlier = _lock(conversation, order)
    for refund in earlier:
        if (refund.conversation_id, refund.request_seq) == (conversation.pk, request_seq):
            return refund, False
    refund = Refund(conversation=conversation, order=order, request_seq=request_seq)
    refund.reason, refund.due_at = reason[:MAX_REASON_CHARACTERS], timezone.now() + TURN_GRACE
    _enter(refund, amount, policy, earlier)
    return refund, True


def release_payouts(refund_ids: Collection[UUID]) -> None:
    Refund.objects.filter(pk__in=refund_ids, status=Status.APPROVED).update(due_at=timezone.now())
    for refund_id in refund_ids:
        wake_payout(refund_id)


@transaction.atomic
def raise_refund(
    order: Order,
    amount: Decimal | str,
    reason: str,
    *,
    by: User,
    key: UUID,
    conversation_id: UUID | None = None,
    pay_by_hand: bool = False,
) -> Refund:
    """For staff, under the same policy. The same `key` again gives the same row."""
    conversation = lock_conversation(conversation_id or conversation_for(order).pk)
    if not 0 < len(reason := masked(conversation, reason)) <= MAX_REASON_CHARACTERS:
        raise Refused(_("Say why, in %(limit)s characters at most.") % {"limit": MAX_REASON_CHARACTERS})
    policy, order, earlier = _lock(conversation, order)
    if same := Refund.objects.filter(pk=key).first():
        asked = same.approval.asked if same.approval else same.amount
        if (same.order_id, asked) != (order.pk, to_minor(amount, order.currency)):
            raise Conflict(
                _("This form has already raised %(refund)s. Reload the page to raise another.")
                % {"refund": same}
            )
        return same
    refund = Refund(pk=key, conversation=conversation, order=order, raised_by=by, reason=reason)
    refund.gateway, refund.due_at = MANUAL if pay_by_hand else "", timezone.now()
    _enter(refund, amount, policy, earlier)
    transaction.on_commit(partial(wake_payout, refund.pk))
    return refund


def conversation_for(order: Order) -> Conversation:
    """A refund that was asked for by phone or e-mail still needs a transcript."""
    if latest := order.customer.conversations.order_by("updated_at").last():
        return latest
    if (team := live_team("")) is None:
        raise Refused(_("A refund belongs to a conversation, and that needs a published team. Publish one."))
    conversation = open_conversation(order.customer, team)
    Conversation.objects.filter(pk=conversation.pk).update(is_resolved=True)
    return conversation


def _lock(conversation: Conversation, seen: Order) -> tuple[RefundPolicy | None, Order, list[Refund]]:
    policy, order = lock_policy_and_order(seen)
    if order.currency != seen.currency:
        raise Refused(gettext_noop("The order has just changed. Look it up again."), code="order_changed")
    is_own = order.customer_id == conversation.customer_id
    if not (is_own or orders_within_reach(conversation.customer_id, conversation.pk).contains(order)):
        raise Refused(gettext_noop("This order is not this customer's."), code="order_not_found")
    return policy, order, list(order.refunds.order_by("created_at"))


def _enter(refund: Refund, amount: Decimal | str, policy: RefundPolicy | None, earlier: list[Refund]) -> None:
    conversation, order, settings = refund.conversation, refund.order, RefundSettings.current()
    guardrails = [event.as_entry() for event in conversation.events.filter(kind=Kind.GUARDRAIL)]
    marks = erasure_marks(vars(order)["external_id"])
    facts = Circumstances(
        order, earlier, policy, settings, conversation.customer_id, guardrails, erasure_marks=marks
    )
    refund.amount, reasons = assess(amount, facts)
    refund.currency, refund.status = order.currency, Status.APPROVED
    if reasons:
        refund.status, refund.due_at = Status.FLAGGED, None
        refund.approval = ask_a_person(refund, reasons, settings)
    refund.save(force_insert=True)
    if refund.raised_by:
        audit("refund.raised", refund, actor=refund.raised_by, order=order.number)
    audit_status(refund, None)
    announce(conversation, refund, by=refund.raised_by)


def ask_a_person(refund: Refund, reasons: list[str], settings: RefundSettings) -> Approval:
    now = timezone.now()
    return Approval.objects.create(
        kind=KIND,
        conversation=refund.conversation,
        title=_TITLE % {"order": refund.order.number},
        asked=refund.amount,
        amount=refund.amount,
        currency=refund.currency,
        reasons=reasons,
        raised_by=refund.raised_by,
        remind_at=now + timedelta(hours=settings.remind_after_hours),
        expires_at=now + timedelta(days=settings.expire_after_days),
    )


def describe(approval: Approval) -> str:
    return _(_TITLE) % {"order": approval.refund.order.number}
