"""Conversations that time has overtaken: their operator has gone, or nobody has written for long."""

import time
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from support.accounts.models import ApiKey
from support.conversations import ownership
from support.conversations.log import lock_conversation
from support.conversations.models import OPEN, Conversation, Owner
from support.desk.models import DeskSettings
from support.privacy.holdings import HAS_WORK_IN_FLIGHT

RECONNECT_SECONDS = 60
"""After a start, consoles get this long to come back before anyone counts as gone."""
_started = time.monotonic()


def abandoned(desk: DeskSettings) -> QuerySet[Conversation]:
    """A service account has no console, so it is never gone."""
    if time.monotonic() - _started < RECONNECT_SECONDS:
        return Conversation.objects.none()
    since = timezone.now() - timedelta(minutes=desk.gone_minutes)
    return Conversation.objects.filter(
        OPEN,
        Q(operator__presence=None) | Q(operator__presence__seen_at__lt=since),
        ~Exists(ApiKey.objects.filter(account=OuterRef("operator"))),
        owner=Owner.OPERATOR,
        owner_since__lt=since,
    )


def idle(desk: DeskSettings) -> QuerySet[Conversation]:
    if desk.idle_minutes is None:
        return Conversation.objects.none()
    return Conversation.objects.filter(
        OPEN,
        ~HAS_WORK_IN_FLIGHT,
        updated_at__lt=timezone.now() - timedelta(minutes=desk.idle_minutes),
        waiting_since=None,
        turn_due=False,
    ).exclude(viewings__open_until__gt=timezone.now())  # Someone may be typing a reply.


@transaction.atomic
def requeue(conversation_id: str) -> None:
    conversation = lock_conversation(conversation_id)
    if abandoned(DeskSettings.current()).filter(pk=conversation.pk).exists():
        ownership.requeue(conversation, gettext_noop("%(name)s has left the console."))


@transaction.atomic
def resolve_idle(conversation_id: str) -> None:
    conversation = lock_conversation(conversation_id)
    if idle(DeskSettings.current()).filter(pk=conversation.pk).exists():
        ownership.close(conversation, cause="idle")
