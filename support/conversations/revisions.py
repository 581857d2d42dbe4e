"""Correct or redact a message. Both are audited and announced, and agents see the result from then on."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from agents_app.runtime.arrival import MET_UNMASKED
from agents_app.runtime.tools import ANSWER
from agents_app.runtime.values import Entry, Kind
from support.accounts.actions import audit, display_name
from support.core.errors import Refused

from .addresses import ADDRESSES
from .log import append_events, lock_conversation
from .models import Conversation, Event
from .notices import message_redacted
from .text import check_message, masked

ERASED = "[redacted]"


@transaction.atomic
def correct_message(conversation_id: UUID, seq: int, text: str, *, by: User) -> None:
    check_message(text)
    conversation, message = _lock_message(conversation_id, seq)
    text = masked(conversation, text)
    if text != message.text:
        _revise(conversation, message, text, by, previous=message.text)
        audit("message.corrected", conversation, actor=by, seq=seq)


@transaction.atomic
def redact_message(conversation_id: UUID, seq: int, *, by: User) -> None:
    """Erase the message, its earlier versions, and the notes in which a model may have repeated it."""
    conversation, message = _lock_message(conversation_id, seq)
    later = conversation.events.filter(seq__gt=seq).exclude(kind__in=Event.WRITTEN_KINDS)
    is_note = message.kind == Kind.NOTE  # No model has read it.
    quoting = list(later.filter(kind=Kind.REVISION) if is_note else later)
    for event in quoting:
        _forget_context(conversation, event)
        _erase_quotes(event, seq)
    Event.objects.bulk_update(quoting, ["text", "data"], batch_size=200)
    if not is_note:
        message_redacted.send(Event, event=message)
    message.data.pop("photos", None)
    _revise(conversation, message, "", by)
    audit("message.redacted", conversation, actor=by, seq=seq)


def _lock_message(conversation_id: UUID, seq: int) -> tuple[Conversation, Event]:
    conversation = lock_conversation(conversation_id)
    message = conversation.events.filter(seq=seq, kind__in=Event.WRITTEN_KINDS).exclude(text="").first()
    if message is None:
        raise Refused(_("This is not a message, or it has been redacted."))
    return conversation, message


def _revise(conversation: Conversation, message: Event, text: str, by: User, **data: str) -> None:
    message.text = text
    message.data["revised"] = True
    for derived in (MET_UNMASKED, ADDRESSES, "has_no_words"):
        message.data.pop(derived, None)
    message.save(update_fields=["text", "data"])
    if (
        conversation.lease_until and message.kind != Kind.NOTE
    ):  # The running turn has read the old text, so it starts again.
        conversation.epoch += 1
        conversation.lease_until = None
    about = {"message": message.seq, "message_kind": message.kind, **data}
    append_events(conversation, [Entry(Kind.REVISION, text, display_name(by), about)])


def _forget_context(conversation: Conversation, event: Event) -> None:
    if event.kind == Kind.CONTEXT and event.data["by"] == "model":
        written = event.data["values"].items()
        conversation.context = dict(conversation.context.items() - written)
        event.data["values"] = dict.fromkeys(event.data["values"], ERASED)


def _erase_quotes(event: Event, seq: int) -> None:
    """A model paraphrases, so all of its free text goes, not only what matches."""
    match event.kind:
        case Kind.REVISION if event.data["message"] == seq:
            event.text = ""
            event.data.pop("previous", None)
        case Kind.HANDOFF:
            event.data |= {"briefing": {"intent": ERASED}, "fields": {}}
        case Kind.ESCALATION if event.data["from_model"]:
            event.data |= {"reason": ERASED, "briefing": {}}
        case Kind.HANDBACK if "instruction" in event.data:  # No other way erases it.
            event.data["instruction"] = ERASED
        case Kind.GUARDRAIL:
            event.text = ""
        case Kind.TOOL:
            if "malformed" in event.data:  # The explanation may quote the arguments.
                event.data["result"]["message"] = ERASED
            if ANSWER in event.data["result"]:
                event.data["result"][ANSWER] = ERASED
            # An argument that the result confirms, such as an order's number, is the shop's own data.
            confirmed = event.data["result"].values()
            event.data["arguments"] = {
                name: value if value in confirmed else ERASED
                for name, value in event.data["arguments"].items()
            }
