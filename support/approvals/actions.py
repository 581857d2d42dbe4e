"""An approval changes only under its conversation's lock.

The API passes these refusals on, so they are raised in English, and the console rewords them.
"""

from dataclasses import dataclass
from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from support.accounts.actions import audit, display_name
from support.conversations.actions import operator_message
from support.conversations.log import append_events, lock_conversation
from support.conversations.models import Conversation
from support.conversations.notices import notify_staff
from support.conversations.text import masked
from support.core.errors import Conflict, Refused
from support.core.money import to_minor

from .authority import objection, standing_first_approver
from .handlers import HANDLERS
from .models import Approval

MAX_NOTE_CHARACTERS = 1000


@dataclass(frozen=True)
class Decision:
    approve: bool
    amount: Decimal | str | None = None
    """Another amount than the one on the table, up to what was asked for."""
    expected_amount: Decimal | str | None = None
    """What the approver was shown."""
    note: str = ""
    """For staff only."""
    message: str = ""
    """For the customer, in the approver's name."""


@transaction.atomic
def decide(approval: Approval, decision: Decision, *, by: User) -> Approval:
    """The approval comes back still waiting if this is the first of two approvers."""
    conversation = lock_conversation(approval.conversation_id)
    approval = _read(approval.pk)
    _check_still_waiting(approval)
    if not approval.has_amount and (decision.amount, decision.expected_amount) != (None, None):
        raise Refused(gettext_noop("This request has no amount."), code="invalid_amount")
    _check_amount_shown(approval, decision.expected_amount)
    if max(len(decision.note), len(decision.message)) > MAX_NOTE_CHARACTERS:
        raise Refused(
            gettext_noop("A note or a message may have at most %(limit)s characters.")
            % {"limit": MAX_NOTE_CHARACTERS}
        )
    if note := masked(conversation, decision.note):
        approval.note = f"{approval.note}\n{note}".strip()
    if not decision.approve:
        _close(conversation, approval, Approval.Status.REJECTED, by)
    elif _count_approval(approval, _chosen_amount(approval, decision), by):
        _close(conversation, approval, Approval.Status.APPROVED, by)
    else:
        approval.first_message = masked(conversation, decision.message)
        approval.save()
        audit("approval.first_given", approval, actor=by, about=approval.title, amount=approval.amount_text)
        transaction.on_commit(notify_staff)
        return approval
    messages = [(approval.first_message, approval.first_approver)] if decision.approve else []
    if lines := [
        operator_message(conversation, text, author)
        for text, author in [*messages, (decision.message, by)]
        if author and text.strip()
    ]:
        append_events(conversation, lines)
    return approval


def withdraw(conversation: Conversation, approval_id: int) -> None:
    """The caller has locked the approval's conversation."""
    approval = _read(approval_id)
    _check_still_waiting(approval)
    _close(conversation, approval, Approval.Status.WITHDRAWN, None)


@transaction.atomic
def expire(approval_id: int | str) -> None:
    conversation = lock_conversation(Approval.objects.get(pk=approval_id).conversation_id)
    approval = _read(approval_id)
    if approval.status == Approval.Status.WAITING and approval.expires_at <= timezone.now():
        _close(conversation, approval, Approval.Status.EXPIRED, None)


def _read(pk: int | str) -> Approval:
    return Approval.objects.select_related("first_approver", "decided_by").get(pk=pk)


def _check_still_waiting(approval: Approval) -> None:
    if approval.decided_by:
        if approval.status != Approval.Status.APPROVED:
            message = gettext_noop("%(name)s has already rejected this.")
        elif approval.has_amount:
            message = gettext_noop("%(name)s has already approved this for %(amount)s.")
        else:
            message = gettext_noop("%(name)s has already approved this.")
        raise Conflict(message % {"name": display_name(approval.decided_by), "amount": approval.amount_text})
    if approval.status == Approval.Status.WITHDRAWN and not approval.has_amount:
        raise Conflict(gettext_noop("This request is withdrawn."))
    if approval.status == Approval.Status.WITHDRAWN:
        raise Conflict(gettext_noop("The customer has withdrawn this request."))
    if approval.status == Approval.Status.EXPIRED:
        raise Conflict(gettext_noop("This request has expired. Raise a new one if it is still owed."))


def _check_amount_shown(approval: Approval, shown: Decimal | str | None) -> None:
    if shown is not None and to_minor(shown, approval.currency) != approval.amount:
        raise Conflict(
            gettext_noop("The amount is %(amount)s, not the one you were shown. Look again.")
            % {"amount": approval.amount_text}
        )


def _chosen_amount(approval: Approval, decision: Decision) -> int:
    amount = approval.amount if decision.amount is None else to_minor(decision.amount, approval.currency)
    if approval.has_amount and not 0 < amount <= approval.asked:
        message = gettext_noop("Approve more than zero, and at most the %(amount)s that was asked for.") % {
            "amount": approval.asked_text
        }
        raise Refused(message, code="invalid_amount")
    return amount


def _count_approval(approval: Approval, amount: int, by: User) -> bool:
    """Say whether it is the last one needed."""
    stakes = HANDLERS[approval.kind].weigh(approval, amount)
    if problem := objection(approval, amount, stakes, by):
        raise Refused(problem, code="not_allowed")
    first = standing_first_approver(approval) if amount == approval.amount else None
    if first == by and stakes.needs_two:
        raise Conflict(gettext_noop("You have already approved this. A second person must approve it too."))
    if approval.first_approver and not first:
        audit("approval.first_voided", approval, actor=by, of=approval.first_approver.username)
    is_last = first is not None or not stakes.needs_two
    approval.amount = amount
    approval.first_approver = (None if first == by else first) if is_last else by
    return is_last


def _close(conversation: Conversation, approval: Approval, status: Approval.Status, by: User | None) -> None:
    approval.status, approval.decided_by, approval.decided_at = status, by, timezone.now()
    approval.save()
    HANDLERS[approval.kind].carry_out(conversation, approval)
