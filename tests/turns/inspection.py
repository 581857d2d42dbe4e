from datetime import timedelta

from django.utils import timezone

from support.conversations.models import Conversation
from support.turns.models import Turn
from tests.helpers.desk import settle


def outcomes():
    settle()
    return list(Turn.objects.order_by("started_at").values_list("outcome", flat=True))


def state(chat):
    return Conversation.objects.get(pk=chat.id)


def lapse(chat):
    Conversation.objects.filter(pk=chat.id).update(lease_until=timezone.now() - timedelta(seconds=1))
