from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from agents_app.definitions.models import Team
from agents_app.definitions.prepared import insert, prepared
from agents_app.definitions.specs import release_spec
from agents_app.guardrails.folding import is_blank
from agents_app.guardrails.language import detect_language
from agents_app.guardrails.masking import mask
from agents_app.runtime.context import Values, checked_updates, context_entry, fitting_updates
from agents_app.runtime.values import Entry, Kind
from agents_app.spec.context import as_text
from agents_app.spec.team import TeamSpec
from support.accounts.actions import display_name
from support.core.errors import Refused

from .addresses import ADDRESSES, addresses_in
from .blocking import refuse_if_blocked
from .log import append_events, lock_conversation, lock_with_release
from .models import Conversation, Customer, Event
from .ownership import lock_own, private_note
from .pausing import divert_to_people
from .text import check_message, incoming, masked, speaking


def open_conversation(
    customer: Customer,
    team: Team,
    *,
    language: str = "en",
    context: Values | None = None,
    proof: str = "",
    channel: str = "",
    thread: str = "",
) -> Conversation:
    """It starts with the customer's standing context, and on top of that the one given."""
    conversation = Conversation(
        customer=customer, team=team, language=language, proof=proof, channel=channel, thread=thread
    )
    # Its random id chooses, and only now, so that no later change of the share moves it.
    if conversation.id.int % 100 < team.canary_share:
        conversation.canary_id = team.canary_release_id
    if (customer.context or context) and (release := conversation.canary or team.live_release):
        spec = release_spec(release.digest)
        standing = fitting_updates(spec, customer.context, "shop")
        conversation.context = _from_the_shop(conversation, spec, {**standing, **(context or {})})
    insert(conversation)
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
def post_customer_message(
    conversation_id: UUID | str, text: str, client_id: UUID, photos: Sequence[dict[str, Any]] = ()
) -> Event:
    """Store the message, which makes a turn due. The same `client_id` again gives the same event."""
    conversation: Conversation = (locked := lock_with_release(conversation_id))
    has_no_words = bool(photos) and is_blank(text)
    with speaking(conversation.language):
        refuse_if_blocked(locked.is_blocked)
        check_message(text := _("[Photo]") if has_no_words else text)
    if event := _already_sent(conversation, client_id):
        return event
    conversation.language = detect_language(text) or conversation.language
    conversation.is_resolved = False
    entries = incoming(conversation, release_spec(locked.digest), text)
    if addresses := addresses_in(text):
        entries[0].data[ADDRESSES] = addresses
    if photos:
        entries[0].data.update(photos=list(photos), has_no_words=has_no_words)
    event = append_events(conversation, entries, client_id=client_id)[0]
    if locked.are_agents_paused:
        divert_to_people(conversation)
    elif conversation.needs_a_person:
        divert_to_people(
            conversation, gettext_noop("A rule asked for a person earlier, and none has dealt with it.")
        )
    return event


@transaction.atomic
def post_operator_message(
    conversation_id: UUID, text: str, *, operator: User, seen_through: int, client_id: UUID | None = None
) -> Event:
    """It answers the customer's messages up to `seen_through`. Agents answer later ones after a hand-back."""
    check_message(text)
    conversation = lock_own(conversation_id, operator)
    if event := _already_sent(conversation, client_id):
        return event
    seen = min(seen_through, conversation.last_customer_seq)
    conversation.answered_through = max(conversation.answered_through, seen)
    conversation.waiting_since = None
    return append_events(conversation, [operator_message(conversation, text, operator)], client_id=client_id)[
        0
    ]


def operator_message(conversation: Conversation, text: str, author: User) -> Entry:
    data = {"first_name": author.first_name}
    return Entry(Kind.OPERATOR, masked(conversation, text), display_name(author), data)


@transaction.atomic
def post_note(conversation_id: UUID, text: str, *, author: User, client_id: UUID | None = None) -> Event:
    """For staff only, whoever owns the conversation. Neither the customer nor any agent reads it."""
    conversation = lock_conversation(conversation_id)
    if event := _already_sent(conversation, client_id):
        return event
    return append_events(conversation, [private_note(conversation, text, author)], client_id=client_id)[0]


def _already_sent(conversation: Conversation, client_id: UUID | None) -> Event | None:
    return (
        next(iter(_sent_as(conversation.pk, client_id)), None)
        if client_id and conversation.last_seq
        else None
    )


@prepared
def _sent_as(conversation_id: UUID, client_id: UUID) -> QuerySet[Event]:
    return Event.objects.filter(conversation=conversation_id, client_id=client_id)
