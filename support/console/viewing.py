"""Who has a conversation on their screen. A write is made only when the stored row is about to be wrong."""

from uuid import UUID

from django.contrib.auth.models import User
from django.utils import timezone

from support.conversations.models import Conversation
from support.desk.models import CONNECTED_FOR

from .models import Viewing


def note_viewing(conversation: Conversation, user: User) -> None:
    now, read = timezone.now(), conversation.last_customer_seq
    if not conversation.viewings.filter(
        user=user, read_through__gte=read, open_until__gt=now + CONNECTED_FOR / 2
    ).exists():
        Viewing.objects.bulk_create(
            [
                Viewing(
                    conversation=conversation, user=user, read_through=read, open_until=now + CONNECTED_FOR
                )
            ],
            update_conflicts=True,
            update_fields=["read_through", "open_until"],
            unique_fields=["conversation", "user"],
        )


def note_leaving(conversation_id: UUID, user: User) -> None:
    now = timezone.now()
    Viewing.objects.filter(conversation=conversation_id, user=user, open_until__gt=now).update(open_until=now)


def other_viewers(conversation: Conversation, user: User) -> list[User]:
    viewings = conversation.viewings.filter(open_until__gt=timezone.now()).exclude(user=user)
    return [viewing.user for viewing in viewings.select_related("user").order_by("user")]
