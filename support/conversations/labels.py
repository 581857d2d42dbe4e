"""How staff sort conversations: by priority, and with tags."""

import unicodedata
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from agents_app.guardrails.masking import mask
from support.core.errors import Refused

from .log import lock_conversation
from .models import MAX_TAG, Conversation, Priority, Tag
from .notices import notify_staff

MAX_TAGS = 10


def set_priority(conversation_id: UUID, priority: int) -> None:
    if priority not in Priority.values:
        raise Refused(_("Choose a priority from the list."))
    Conversation.objects.filter(pk=conversation_id).update(priority=priority)
    notify_staff()


@transaction.atomic
def add_tag(conversation_id: UUID, typed: str) -> None:
    name = " ".join(mask(unicodedata.normalize("NFKC", typed[:1000])).lstrip("# ").lower().split())
    if not 0 < len(name) <= MAX_TAG:
        raise Refused(_("A tag has 1 to %(limit)s characters.") % {"limit": MAX_TAG})
    conversation = lock_conversation(conversation_id)
    if conversation.tags.exclude(name=name).count() >= MAX_TAGS:
        raise Refused(_("A conversation has at most %(limit)s tags. Remove one first.") % {"limit": MAX_TAGS})
    conversation.tags.add(Tag.objects.get_or_create(name=name)[0])
    transaction.on_commit(notify_staff)


def remove_tag(conversation: Conversation, tag_id: int) -> None:
    conversation.tags.remove(tag_id)
    notify_staff()
