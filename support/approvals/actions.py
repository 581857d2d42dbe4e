from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from support.accounts.actions import display_name
from support.conversations.log import lock_conversation
from support.conversations.models import Conversation
from support.conversations.text import masked
from support.core.errors import Conflict, Refused
from support.core.money import to_minor

from .models import Approval

MAX_NOTE_CHARACTERS = 1000

HANDLERS: dict[str, Callable[[Conversation, Approval], None]] = {}
"""By kind. Each carries out a decision inside the deciding transaction, and undoes it by raising Refused."""


@dataclass(frozen=True)
class Decision:
    approve: bool
    amount: Decimal | str | None = None
    """Less than was asked for, if not all of it is approved."""
    expected_amount: Decimal | str | None = None
    """What the approver was shown."""
    note: str = ""
    """For staff only."""


@transaction.atomic
def decide(approval: Approval, decision: Decision, *, by: User) -> Approval:
    conversation = lock_conversation(approval.conversation_id)
    approval = _read(approval.pk)
    _check_still_open(approval, decision)
    if len(decision.note) > MAX_NOTE_CHARACTERS:
        raise Refused(f"A note may have at most {MAX_NOTE_CHARACTERS} characters.")
    if decision.approve and decision.amount is not None:
        amount = to_minor(decision.amount, approval.currency)
        if not 0 < amount <= approval.amount:
            message = f"Approve more than zero, and at most the {approval.amount_text} that was asked for."
            raise Refused(message, code="invalid_amount")
        approval.amount = amount
    approval.status = Approval.Status.APPROVED if decision.approve else Approval.Status.REJECTED
    approval.decided_by, approval.decided_at = by, timezone.now()
    approval.note = masked(conversation, decision.note)
    approval.save()
    HANDLERS[approval.kind](conversation, approval)
    return approval


def _read(pk: int) -> Approval:
    return Approval.objects.select_related("decided_by").get(pk=pk)


def _check_still_open(approval: Approval, decision: Decision) -> None:
    if approval.decided_by:
        amount = f" for {approval.amount_text}" if approval.status == Approval.Status.APPROVED else ""
        raise Conflict(f"{display_name(approval.decided_by)} has already {approval.status} this{amount}.")
    expected = decision.expected_amount
    if expected is not None and to_minor(expected, approval.currency) != approval.amount:
        raise Conflict(f"The amount is {approval.amount_text}, not the one you were shown. Look again.")
