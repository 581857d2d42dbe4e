"""Give the head of the queue to the least busy operator who is online."""

from django.contrib.auth.models import User
from django.db import transaction

from support.accounts.actions import audit
from support.conversations.log import append_events, lock_conversation
from support.conversations.models import QUEUE_ORDER, QUEUED, Conversation, Owner
from support.conversations.ownership import loads, put_in_charge
from support.desk.models import DeskSettings
from support.desk.presence import note_assignment, online


def least_busy(desk: DeskSettings) -> User | None:
    """Of equals, the one who has gone longest without a new conversation."""
    operators = list(online().order_by("presence__assigned_at")) if desk.assigns else []
    counts = loads() if operators else {}
    free = [operator for operator in operators if counts.get(operator.pk, 0) < desk.max_assigned]
    return min(free, key=lambda operator: counts.get(operator.pk, 0), default=None)


@transaction.atomic
def assign_next() -> bool:
    """Whether there may be more to assign."""
    head = Conversation.objects.filter(QUEUED).order_by(*QUEUE_ORDER).values_list("pk", flat=True).first()
    if head is None:
        return False
    conversation = lock_conversation(head)
    if conversation.owner != Owner.QUEUE:
        return True
    # Locked, or two workers could both give an operator their last free place.
    desk = DeskSettings.objects.select_for_update(no_key=True).first()
    if desk is None or (operator := least_busy(desk)) is None:
        return False
    append_events(conversation, put_in_charge(conversation, operator, is_assigned=True))
    note_assignment(operator)
    audit("conversation.assigned", conversation, actor=None, to=operator.username)
    return True
