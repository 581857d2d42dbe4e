"""What a person does with a change that was not sent, or whose outcome is unknown."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext, gettext_noop

from support.approvals.models import Approval
from support.conversations.log import lock_conversation
from support.conversations.models import Conversation
from support.core.errors import Conflict

from .decisions import sender_of
from .ledger import announce, move
from .models import Change, Status

RESTORED = gettext_noop("This comes from a restored backup, and may have been sent since. Check at the shop.")


@transaction.atomic
def record_by_hand(change: Change, *, is_done: bool, by: User) -> None:
    conversation, change = _lock(change.conversation_id, change.pk)
    move(change, Status.DONE if is_done else Status.FAILED, by=by, settled_by=by)
    announce(conversation, change, by)


@transaction.atomic
def send_again(change: Change, *, by: User) -> None:
    """The same request, under the same key."""
    _, change = _lock(change.conversation_id, change.pk)
    sender_of(change)
    move(change, Status.APPROVED, by=by, attempts=0, problem="")


def _lock(conversation_id: UUID, change_id: UUID) -> tuple[Conversation, Change]:
    conversation, change = lock_conversation(conversation_id), Change.objects.get(pk=change_id)
    if change.status not in Change.NEEDS_A_PERSON:
        raise Conflict(gettext("Someone has dealt with this change meanwhile."))
    return conversation, change


@transaction.atomic
def hold_unsent_changes() -> int:
    """For a restored backup, before any worker runs. Returns how many changes a person must check."""
    unfinished = list(Change.objects.filter(status__in=Change.UNFINISHED).select_related("approval"))
    for change in unfinished:
        if change.status != Status.WAITING:
            move(change, Status.UNKNOWN, problem=RESTORED, may_have_acted=True)
        elif change.approval and RESTORED not in change.approval.reasons:
            Approval.objects.filter(change=change).update(reasons=[RESTORED, *change.approval.reasons])
            Change.objects.filter(pk=change.pk).update(may_have_acted=True)
    return len(unfinished)
