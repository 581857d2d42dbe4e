"""What a customer can do beside writing. The refusals are worded in the language that is active."""

from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Least
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from agents_app.guardrails.masking import mask
from agents_app.runtime.values import Entry, Kind
from support.core.errors import Conflict, Refused

from .blocking import refuse_if_blocked
from .log import append_events, lock_conversation, lock_with_release
from .models import Conversation, Owner
from .ownership import back_to_agents, close, interrupt_for_a_person

SCORES = range(1, 6)
MAX_ADDRESS = 254


@transaction.atomic
def request_person(conversation_id: UUID) -> None:
    """Needs no model, so it works while the provider is down."""
    conversation = _lock_unless_blocked(conversation_id)
    if conversation.owner == Owner.AGENT:
        reason = gettext_noop("The customer asked for a person.")
        append_events(conversation, interrupt_for_a_person(conversation, reason))


@transaction.atomic
def leave_queue(conversation_id: UUID) -> None:
    """The agents then answer whatever was written meanwhile."""
    conversation = lock_with_release(conversation_id)
    if conversation.owner == Owner.AGENT:
        return
    if conversation.owner == Owner.OPERATOR:
        raise Conflict(_("A person has already joined this conversation."))
    if conversation.are_agents_paused or conversation.needs_a_person:
        raise Conflict(_("Our AI agents are not available right now. A person will reply here."))
    append_events(conversation, [back_to_agents(conversation, Kind.LEFT_QUEUE)])


@transaction.atomic
def end_chat(conversation_id: UUID) -> None:
    conversation = lock_conversation(conversation_id)
    if conversation.last_seq and not conversation.is_resolved:
        close(conversation, cause="customer")


@transaction.atomic
def abandon(conversation_id: UUID) -> bool:
    """For a guest who can no longer open the chat. Return whether it was with people."""
    conversation = lock_conversation(conversation_id)
    is_with_people = conversation.owner != Owner.AGENT
    if is_with_people and not conversation.contact_email:  # With an address, a reply still reaches them.
        close(conversation, cause="abandoned")
    return is_with_people


@transaction.atomic
def rate(conversation_id: UUID, score: int) -> None:
    """Once for each time that the conversation is resolved."""
    if score not in SCORES:
        raise Refused(_("A rating is a whole number from 1 to 5."))
    conversation = _lock_unless_blocked(conversation_id)
    if not conversation.is_resolved:
        raise Conflict(_("A conversation is rated once it has ended."))
    latest = conversation.events.filter(kind__in=[Kind.RESOLUTION, Kind.RATING]).last()
    if latest and latest.kind == Kind.RESOLUTION:
        conversation.rating = score
        append_events(conversation, [Entry(Kind.RATING, data={"score": score})])


@transaction.atomic
def leave_address(conversation_id: UUID, address: str) -> None:
    """Where to send a reply that they miss. It proves nothing, and opens no order."""
    address = address.strip()
    is_storable = len(address) <= MAX_ADDRESS and address.isprintable() and mask(address) == address
    try:
        validate_email(address if is_storable else "")
    except ValidationError:
        raise Refused(_("That is not an e-mail address. Please check it.")) from None
    conversation = _lock_unless_blocked(conversation_id)
    conversation.contact_email = address
    append_events(conversation, [])


def _lock_unless_blocked(conversation_id: UUID) -> Conversation:
    conversation: Conversation = (locked := lock_with_release(conversation_id))
    refuse_if_blocked(locked.is_blocked)
    return conversation


def mark_seen(conversation_id: UUID, seq: int) -> None:
    """What they have seen is not e-mailed to them."""
    unseen = Conversation.objects.filter(pk=conversation_id, mail_due_at__isnull=False, told_through__lt=seq)
    unseen.update(told_through=Least(F("last_seq"), seq))
