from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Body, Router, Status
from ninja.errors import HttpError
from pydantic import BaseModel, Field, StrictBool

from agents_app.definitions.specs import live_team
from support.conversations import actions, ownership
from support.conversations.customer_view import customer_frame
from support.conversations.models import Conversation, Customer, Event, Proof
from support.conversations.tokens import socket_url

from .access import ApiRequest, require
from .schemas import Input, Line, Page, page_of

router = Router(tags=["conversations"])

OPEN = "conversations.open_conversation"
VIEW = "conversations.view_conversation"


class CustomerIn(Input):
    external_id: Line = Field(min_length=1)


ContextValues = dict[Line, StrictBool | int | float | Line | None]


class ConversationIn(Input):
    customer: CustomerIn
    team: Line | None = Field(None, description="A team's slug. By default, the oldest published team.")
    context: ContextValues = Field({}, description="Values for context fields that the shop may set.")


class SocketOut(BaseModel):
    id: UUID
    socket_url: str


class OwnerOut(BaseModel):
    id: UUID
    owner: str


class EventOut(BaseModel):
    seq: int
    kind: str
    role: str | None = Field(description="Set on what the customer reads as a message.")
    author: str
    text: str
    data: dict[str, Any]
    at: datetime


@router.post("", response={201: SocketOut})
def open_conversation(request: ApiRequest, body: ConversationIn) -> Any:
    """Open a conversation for a customer whom the shop vouches for."""
    require(request, OPEN)
    team = live_team(body.team or "")
    if team is None:
        raise HttpError(422, "There is no such published team. Publish one, or check `team`.")
    customer, _ = Customer.objects.get_or_create(external_id=body.customer.external_id)
    return Status(
        201,
        _socket(request, actions.open_conversation(customer, team, context=body.context, proof=Proof.API)),
    )


@router.post("/{uuid:id}/socket", response=SocketOut)
def renew_socket_url(request: ApiRequest, id: UUID) -> Any:
    """Get a new socket URL, to reconnect after the last one has expired."""
    require(request, OPEN)
    return _socket(request, get_object_or_404(Conversation, pk=id))


@router.get("/{uuid:id}/context", response=ContextValues)
def read_context(request: ApiRequest, id: UUID) -> Any:
    """The conversation's context fields, as the next turn will have them."""
    require(request, VIEW, OPEN)
    return get_object_or_404(Conversation, pk=id).current_context()


@router.patch("/{uuid:id}/context", response=ContextValues)
def set_context(request: ApiRequest, id: UUID, body: Body[ContextValues]) -> Any:
    """Set fields that the shop may set, and leave the others. `null` unsets one."""
    require(request, OPEN)
    return actions.set_context(get_object_or_404(Conversation, pk=id).pk, body).current_context()


@router.get("/{uuid:id}/events", response=Page[EventOut])
def list_events(request: ApiRequest, id: UUID, after: Annotated[int, Field(ge=0, lt=2**31)] = 0) -> Any:
    """Read a transcript. The role `shop` gets what the customer may see; staff roles get all of it."""
    require(request, VIEW, OPEN)
    events = get_object_or_404(Conversation, pk=id).events.filter(seq__gt=after)
    return page_of(
        request, events, cursor="seq", present=_whole if VIEW in request.auth.permissions else _visible
    )


@router.post("/{uuid:id}/takeover", response=OwnerOut)
def take_over(request: ApiRequest, id: UUID) -> Any:
    """Make the key's account the conversation's owner. 409 if another operator has it."""
    require(request, "conversations.operate_conversation")
    conversation = ownership.take_over(
        get_object_or_404(Conversation, pk=id).pk, operator=request.auth.account
    )
    return {"id": conversation.pk, "owner": conversation.owner}


def _socket(request: ApiRequest, conversation: Conversation) -> dict[str, Any]:
    return {"id": conversation.pk, "socket_url": socket_url(request, conversation.pk)}


def _whole(event: Event) -> dict[str, Any]:
    return vars(event.as_entry()) | {"role": (customer_frame(event) or {}).get("role")}


def _visible(event: Event) -> dict[str, Any] | None:
    frame = customer_frame(event)
    if frame is None:
        return None
    head = {"seq": event.seq, "kind": event.kind, "at": event.at, "role": frame.get("role")}
    data = {key: frame[key] for key in frame.keys() - EventOut.model_fields.keys() - {"type"}}
    return head | {"author": frame.get("author", ""), "text": frame.get("text", ""), "data": data}
