from datetime import datetime
from typing import Any
from uuid import UUID, uuid5

from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from agents_app.runtime.values import Kind
from support.conversations import actions
from support.conversations.customer_view import READ_AS_MESSAGES, customer_frame, customer_line
from support.conversations.models import Conversation, Event
from support.conversations.text import MAX_MESSAGE_CHARACTERS
from support.core import limits
from support.core.errors import Conflict
from support.photos.actions import post_with_photos

from .access import OPEN, OPERATE, VIEW, ApiRequest, Key
from .schemas import LAST_SEQ, PAGE_SIZE, Input, Limit, Line, Number, Page, Prose, page_of

router = Router(tags=["messages"], auth=Key(VIEW, OPEN))

_SENT_ONCE = "Any text of yours, such as an e-mail's Message-ID. The same `id` again is the same message."


class NoteIn(Input):
    id: Line | None = Field(None, min_length=1, description=_SENT_ONCE)
    text: Prose = Field(description=f"Up to {MAX_MESSAGE_CHARACTERS:,} characters.", examples=["Hello"])


class ReplyIn(NoteIn):
    seen_through: Number = Field(
        LAST_SEQ, description="It answers the customer's messages up to this `seq`. By default, all."
    )


class MessageIn(NoteIn):
    id: Line = Field(min_length=1, description=_SENT_ONCE, examples=["message-1"])
    photos: list[UUID] = Field([], description="IDs of uploads. With any, `text` may be empty.")


class EventOut(BaseModel):
    seq: int
    kind: str
    role: str | None = Field(description="Set on what the customer reads as a message.")
    author: str
    text: str
    data: dict[str, Any]
    at: datetime


@router.post("/{uuid:id}/messages", response={201: EventOut}, auth=Key(OPEN))
def post_as_the_customer(request: ApiRequest, id: UUID, body: MessageIn) -> Any:
    """The answer comes later, as the webhook `message.sent`. A resolved conversation is reopened."""
    if not limits.MESSAGES.allows(id):
        raise HttpError(429, "This conversation has had too many messages. Try again in a minute.")
    client_id = _client_id(id, Kind.CUSTOMER, body.id)
    if body.photos:
        post_with_photos(id, body.text, client_id, body.photos)
        event = Event.objects.get(conversation=id, client_id=client_id)
    else:
        event = actions.post_customer_message(id, body.text, client_id)
    return Status(201, customer_line(_ours(event, Kind.CUSTOMER)))


@router.post("/{uuid:id}/replies", response={201: EventOut}, auth=Key(OPERATE))
def post_as_an_operator(request: ApiRequest, id: UUID, body: ReplyIn) -> Any:
    """409 unless the key's account has taken the conversation over."""
    client_id = _client_id(id, Kind.OPERATOR, body.id) if body.id else None
    event = actions.post_operator_message(
        id, body.text, operator=request.auth.account, seen_through=body.seen_through, client_id=client_id
    )
    return Status(201, _whole(_ours(event, Kind.OPERATOR)))


@router.post("/{uuid:id}/notes", response={201: EventOut}, auth=Key(OPERATE))
def post_a_note(request: ApiRequest, id: UUID, body: NoteIn) -> Any:
    """For staff only, whoever has the conversation. Neither the customer nor any agent reads it."""
    client_id = _client_id(id, Kind.NOTE, body.id) if body.id else None
    event = actions.post_note(id, body.text, author=request.auth.account, client_id=client_id)
    return Status(201, _whole(_ours(event, Kind.NOTE)))


@router.get("/{uuid:id}/messages", response=Page[EventOut])
def list_messages(request: ApiRequest, id: UUID, after: Number = 0, limit: Limit = PAGE_SIZE) -> Any:
    """What the customer reads, in order, whatever the key's role. `after` is a `seq`."""
    events = get_object_or_404(Conversation, pk=id).events.filter(seq__gt=after, kind__in=READ_AS_MESSAGES)
    return page_of(request, events, limit, cursor="seq", present=customer_line)


@router.get("/{uuid:id}/events", response=Page[EventOut])
def list_events(request: ApiRequest, id: UUID, after: Number = 0, limit: Limit = PAGE_SIZE) -> Any:
    """Every line, for staff. The role `shop` gets what the customer may see, so its pages may be short."""
    events = get_object_or_404(Conversation, pk=id).events.filter(seq__gt=after)
    present = _whole if VIEW in request.auth.permissions else customer_line
    return page_of(request, events, limit, cursor="seq", present=present)


def _client_id(conversation_id: UUID, kind: Kind, given: str) -> UUID:
    """A customer's UUID stays as it is, so that the socket and this call agree on what is a repeat."""
    try:
        return UUID(given if kind == Kind.CUSTOMER else "")
    except ValueError:
        return uuid5(conversation_id, f"{kind} {given}")


def _ours(event: Event, kind: Kind) -> Event:
    """A customer chooses any UUID, so what passes for a repeat may be a line of another kind."""
    if event.kind != kind:
        raise Conflict("This `id` is taken. Choose another.")
    return event


def _whole(event: Event) -> dict[str, Any]:
    return vars(event.as_entry()) | {"role": (customer_frame(event) or {}).get("role")}
