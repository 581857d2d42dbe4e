from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from agents_app.definitions.models import Team
from agents_app.definitions.specs import live_spec, release_spec
from agents_app.guardrails.language import detect_language
from agents_app.guardrails.masking import mask
from agents_app.runtime.context import Values, checked_updates, context_entry, fitting_updates
from agents_app.runtime.values import Entry, Escalation, Kind
from agents_app.spec.context import as_text
from agents_app.spec.team import TeamSpec
from support.accounts.actions import audit, display_name
from support.core.errors import Conflict, Refused

from .addresses import ADDRESSES, addresses_in
from .log import append_events, lock_conversation, lock_with_release
from .models import Conversation, Customer, Event, Owner
from .text import check_message, incoming, masked, speaking


def open_conversation(
    customer: Customer, team: Team, *, language: str = "en", context: Values | None = None
) -> Conversation:
    """It starts with the customer's standing context, and on top of that the one given."""
    conversation = Conversation(customer=customer, team=team, language=language)
    if (customer.context or context) and (spec := live_spec(team)):
        standing = fitting_updates(spec, customer.context, "shop")
        conversation.context = _from_the_shop(conversation, spec, {**standing, **(context or {})})
    conversation.save(force_insert=True)
    return conversation


@transaction.atomic
def set_context(conversation_id: UUID, given: Values) -> Conversation:
    """For the shop. A turn that is running keeps the old values."""
    conversation: Conversation = (locked := lock_with_release(conversation_id))
    if updates := _from_the_shop(conversation, release_spec(locked.digest), given):
        conversation.context |= updates
        append_events(conversation, [context_entry(updates, "shop")])
    return conversation


def _from_the_shop(conversation: Conversation, spec: TeamSpec, given: Values) -> dict[str, Any]:
    safe = {
        name: None if value is None else masked(conversation, as_text(value)) for name, value in given.items()
    }
    try:
        return checked_updates(spec, safe, "shop")
    except ValueError as refusal:
        raise Refused(f"{mask(str(refusal))}.", code="invalid_context") from None


@transaction.atomic
def post_customer_message(conversation_id: UUID | str, text: str, client_id: UUID) -> Event:
    """Store the message, which makes a turn due. The same `client_id` again gives the same event."""
    conversation: Conversation = (locked := lock_with_release(conversation_id))
    with speaking(conversation.language):
        check_message(text)
    if conversation.last_seq and (event := conversation.events.filter(client_id=client_id).first()):
        return event
    conversation.language = detect_language(text) or conversation.language
    conversation.is_resolved = False
    entries = incoming(conversation, release_spec(locked.digest), text)
    if addresses := addresses_in(text):
        entries[0].data[ADDRESSES] = addresses
    return append_events(conversation, entries, client_id=client_id)[0]


def queue_for_a_person(conversation: Conversation, escalation: Escalation, *, author: str) -> Entry:
    """Change the locked conversation's owner, and return the line that the caller must append."""
    conversation.owner, conversation.is_resolved = Owner.QUEUE, False
    with speaking(conversation.language):
        if escalation.is_failure:
            text = _("Sorry, something went wrong on our side. A member of our team will reply here.")
        else:
            text = _("This conversation is now with our team. A person will reply here.")
    return Entry(Kind.ESCALATION, text, author, vars(escalation))


@transaction.atomic
def take_over(conversation_id: UUID, *, operator: User, from_operator: int | None = None) -> Conversation:
    """Put an operator in charge. To take it from a colleague, name them, so that a race has one winner."""
    conversation = lock_conversation(conversation_id)
    if conversation.operator == operator:
        return conversation
    if conversation.operator and conversation.operator_id != from_operator:
        raise Conflict(f"{display_name(conversation.operator)} has already taken over this conversation.")
    turn_end = stop_turn(conversation)
    conversation.owner, conversation.operator, conversation.is_resolved = Owner.OPERATOR, operator, False
    with speaking(conversation.language):
        name = operator.first_name or _("A member of our team")
        text = _("%(name)s has joined the conversation.") % {"name": name}
    append_events(conversation, [*turn_end, Entry(Kind.TAKEOVER, text, display_name(operator))])
    audit("conversation.taken_over", conversation, actor=operator)
    return conversation


@transaction.atomic
def post_operator_message(conversation_id: UUID, text: str, *, operator: User, seen_through: int) -> Event:
    """It answers the customer's messages up to `seen_through`. Agents answer later ones after a hand-back."""
    check_message(text)
    conversation = _lock_own(conversation_id, operator)
    seen = min(seen_through, conversation.last_customer_seq)
    conversation.answered_through = max(conversation.answered_through, seen)
    return append_events(conversation, [operator_message(conversation, text, operator)])[0]


def operator_message(conversation: Conversation, text: str, author: User) -> Entry:
    data = {"first_name": author.first_name}
    return Entry(Kind.OPERATOR, masked(conversation, text), display_name(author), data)


@transaction.atomic
def hand_back(conversation_id: UUID, *, operator: User) -> None:
    """Return the conversation to its agent, which answers whatever the operator has not."""
    conversation = _lock_own(conversation_id, operator)
    conversation.owner, conversation.operator = Owner.AGENT, None
    with speaking(conversation.language):
        text = _("You are talking to our AI agents again.")
    append_events(conversation, [Entry(Kind.HANDBACK, text, display_name(operator))])
    audit("conversation.handed_back", conversation, actor=operator)


@transaction.atomic
def resolve(conversation_id: UUID, *, operator: User, seen_through: int) -> None:
    """Close the conversation. The customer's next message reopens it, with the entry agent."""
    conversation = lock_conversation(conversation_id)
    if conversation.is_resolved:
        return
    if conversation.operator and conversation.operator != operator:
        raise Conflict(f"{display_name(conversation.operator)} has this conversation.")
    if conversation.last_customer_seq > seen_through:
        raise Conflict("The customer has just written again. Read their message first.")
    turn_end = stop_turn(conversation)
    conversation.owner, conversation.operator, conversation.agent = Owner.AGENT, None, ""
    conversation.is_resolved, conversation.answered_through = True, conversation.last_customer_seq
    with speaking(conversation.language):
        text = _("This conversation is resolved. Write again if you need anything else.")
    append_events(conversation, [*turn_end, Entry(Kind.RESOLUTION, text, display_name(operator))])
    audit("conversation.resolved", conversation, actor=operator)


def stop_turn(conversation: Conversation) -> list[Entry]:
    """Fence off the turn in flight, and end it for any client that is waiting for it."""
    conversation.epoch += 1
    conversation.lease_until, conversation.lost_leases = None, 0
    return [Entry(Kind.TURN_END)] if conversation.turn_due else []


def _lock_own(conversation_id: UUID, operator: User) -> Conversation:
    conversation = lock_conversation(conversation_id)
    if conversation.operator_id != operator.pk:
        raise Conflict("This conversation is not yours. Take it over first.")
    return conversation
