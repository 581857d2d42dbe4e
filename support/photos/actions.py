"""The refusals are for the customer, in the language that is active."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from support.conversations.actions import post_customer_message
from support.conversations.blocking import refuse_if_blocked
from support.conversations.log import lock_conversation
from support.conversations.models import Conversation, Event
from support.core.database import release_connection
from support.core.errors import Refused

from .cleaning import clean
from .models import UNSENT, Photo
from .storage import StorageDown

logger = logging.getLogger(__name__)

MAX_IN_A_MESSAGE = 4
MAX_IN_A_CONVERSATION = 20
MAX_FROM_GUESTS_A_DAY = 500
"""From all of them together: a new chat costs a stranger nothing, and the disk holds the ledger too."""


def add_photo(conversation: Conversation, upload: bytes) -> Photo:
    refuse_if_blocked(conversation.customer.is_blocked)
    _check_room(conversation)  # Before the slow part, and again under the lock.
    _check_guests_share(conversation)
    release_connection()
    jpeg, width, height = clean(upload)
    with transaction.atomic():
        _check_room(lock_conversation(conversation.pk))
        photo = Photo(conversation=conversation, width=width, height=height)
        photo.file = f"photos/{photo.pk}.jpg"
        photo.save(force_insert=True)
    _store(photo, jpeg)
    return photo


def _store(photo: Photo, jpeg: bytes) -> None:
    """Outside the lock, since a bucket may be slow. Should this die, the row is swept as unsent."""
    row = Photo.objects.filter(pk=photo.pk)
    try:
        photo.file.storage.save(photo.file.name, ContentFile(jpeg))
    except StorageDown as error:
        logger.error("A photo could not be stored. %s", str(error))
        row.delete()
        raise Refused(_("We cannot take photos right now. Please try again."), code="unavailable") from None
    if not row.exists():  # Its customer has just been erased.
        photo.file.delete(save=False)


def _check_room(conversation: Conversation) -> None:
    if conversation.photos.count() >= MAX_IN_A_CONVERSATION:
        message = _("A conversation may have at most %(limit)s photos.")
        raise Refused(message % {"limit": MAX_IN_A_CONVERSATION}, code="too_many")


def _check_guests_share(conversation: Conversation) -> None:
    today = Photo.objects.filter(uploaded_at__gt=timezone.now() - timedelta(days=1))
    from_guests = today.filter(conversation__customer__external_id=None)
    if conversation.customer.external_id is None and from_guests.count() >= MAX_FROM_GUESTS_A_DAY:
        raise Refused(_("We cannot take more photos today. Please describe the damage."), code="too_many")


def too_many_in_a_message() -> Refused:
    message = _("A message may have at most %(limit)s photos.")
    return Refused(message % {"limit": MAX_IN_A_MESSAGE}, code="too_many")


@transaction.atomic
def post_with_photos(conversation_id: UUID, text: str, client_id: UUID, photo_ids: Sequence[UUID]) -> None:
    """A photo goes into one message only, so that redacting that message can delete it."""
    if len(photo_ids) > MAX_IN_A_MESSAGE:
        raise too_many_in_a_message()
    conversation = lock_conversation(conversation_id)
    if conversation.events.filter(client_id=client_id).exists():
        return
    photos = conversation.photos.filter(UNSENT).in_bulk(photo_ids)
    if len(photos) != len(photo_ids):
        raise Refused(_("A photo is no longer available. Please add it again."), code="not_found")
    conversation.photos.filter(pk__in=photo_ids).update(is_sent=True)
    post_customer_message(conversation_id, text, client_id, [photos[pk].described() for pk in photo_ids])


@transaction.atomic
def discard_photo(photo: Photo) -> None:
    """Unless it has been sent, which the lock settles."""
    lock_conversation(photo.conversation_id).photos.filter(UNSENT, pk=photo.pk).delete()


def delete_redacted(event: Event, **_: Any) -> None:
    Photo.objects.filter(pk__in=[photo["id"] for photo in event.data.get("photos", ())]).delete()


def delete_file(instance: Photo, **_: Any) -> None:
    instance.file.delete(save=False)
