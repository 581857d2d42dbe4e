from datetime import UTC, datetime, timedelta
from typing import Annotated, Any
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.shortcuts import get_object_or_404
from ninja import Body, Router, Status
from ninja.errors import HttpError
from pydantic import AwareDatetime, BaseModel, Field, StringConstraints

from agents_app.definitions.specs import live_team
from support.conversations import actions
from support.conversations.models import MAX_CHANNEL, Conversation, Owner, Priority, Proof
from support.conversations.tokens import socket_url
from support.core.errors import Refused

from .access import OPEN, VIEW, ApiRequest, Key
from .customers import ContextValues, CustomerIn, CustomerName
from .schemas import PAGE_SIZE, Input, Limit, Line, Page, Whose, narrowed, page_of

router = Router(tags=["conversations"], auth=Key(VIEW, OPEN))

_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_LISTED = Conversation.objects.select_related("customer", "team", "operator").prefetch_related("tags")

Channel = Annotated[str, StringConstraints(pattern=f"^[a-z0-9_-]{{0,{MAX_CHANNEL}}}$")]
# It holds the last row's place and not its ID alone, so paging goes on if that row is erased.
Cursor = Annotated[str, Field(pattern=r"^([0-9]{1,17}_[0-9a-f]{32})?$", description="As `next` has it.")]


class ConversationIn(Input):
    customer: CustomerIn
    team: Line | None = Field(None, description="A team's slug. By default, the oldest published team.")
    context: ContextValues = Field({}, description="Values for context fields that the shop may set.")
    channel: Channel = Field("", description="Your name for a bridge.", examples=["email"])
    thread: Line = Field("", description="The bridge's own ID for this conversation.")


class SocketOut(BaseModel):
    id: UUID
    socket_url: str


class ForStaff(BaseModel):
    agent: str = Field(description="The one that answers, or would. Blank for the entry agent.")
    operator: str | None
    priority: str = Field(examples=[name.lower() for name in Priority.names])
    tags: list[str]
    waiting_since: datetime | None


class ConversationOut(BaseModel):
    id: UUID
    customer: CustomerName
    team: str
    channel: str
    thread: str
    language: str
    owner: Owner
    is_resolved: bool
    rating: int | None
    last_seq: int
    created_at: datetime
    updated_at: datetime
    staff: ForStaff | None = Field(description="Null for the role `shop`.")


@router.post("", response={200: SocketOut, 201: SocketOut}, auth=Key(OPEN))
def open_conversation(request: ApiRequest, body: ConversationIn) -> Any:
    """For a customer whom the shop vouches for.

    If the customer already has this `channel` and `thread`, that conversation comes back with a 200.
    """
    if (team := live_team(body.team or "")) is None:
        raise HttpError(422, "There is no such published team. Publish one, or check `team`.")
    if body.thread and not body.channel:
        raise Refused("A `thread` needs a `channel`, such as `email`.")
    bridge = {"channel": body.channel, "thread": body.thread}
    try:
        with transaction.atomic():
            customer, _ = body.customer.store()
            conversation = actions.open_conversation(
                customer, team, context=body.context, proof=Proof.API, **bridge
            )
    except IntegrityError:
        return Status(200, _socket(request, body.customer.store()[0].conversations.get(**bridge)))
    return Status(201, _socket(request, conversation))


@router.get("", response=Page[ConversationOut])
def list_conversations(
    request: ApiRequest,
    customer: Annotated[Whose | None, Field(description="An `external_id`.")] = None,
    team: Line = "",
    channel: Channel = "",
    thread: Line = "",
    owner: Owner | None = None,
    is_resolved: bool | None = None,
    updated_since: AwareDatetime | None = None,
    after: Cursor = "",
    limit: Limit = PAGE_SIZE,
) -> Any:
    """Newest first, by when they were opened."""
    rows = narrowed(_LISTED, customer__external_id=customer, team__slug=team, channel=channel, thread=thread)
    since = updated_since and min(max(updated_since, _EPOCH), datetime(9000, 1, 1, tzinfo=UTC))
    rows = narrowed(rows, owner=owner, is_resolved=is_resolved, updated_at__gte=since)
    if after:
        ticks, pk = after.split("_")
        at = _EPOCH + int(ticks) * _TICK
        rows = rows.filter(Q(created_at__lt=at) | Q(pk__lt=UUID(pk)), created_at__lte=at)
    return page_of(
        request,
        rows.order_by("-created_at", "-pk"),
        limit,
        cursor=lambda row: f"{(row.created_at - _EPOCH) // _TICK}_{row.pk.hex}",
        present=lambda row: _present(request, row),
    )


@router.get("/{uuid:id}", response=ConversationOut)
def read_conversation(request: ApiRequest, id: UUID) -> Any:
    """Who has it, and how far it has come."""
    return _present(request, get_object_or_404(_LISTED, pk=id))


@router.post("/{uuid:id}/socket", response=SocketOut, auth=Key(OPEN))
def renew_socket_url(request: ApiRequest, id: UUID) -> Any:
    """To reconnect after the last one has expired."""
    return _socket(request, get_object_or_404(Conversation, pk=id))


@router.get("/{uuid:id}/context", response=ContextValues)
def read_context(request: ApiRequest, id: UUID) -> Any:
    """The conversation's context fields, as the next turn will have them."""
    return get_object_or_404(Conversation, pk=id).current_context()


@router.patch("/{uuid:id}/context", response=ContextValues, auth=Key(OPEN))
def set_context(request: ApiRequest, id: UUID, body: Body[ContextValues]) -> Any:
    """Set fields that the shop may set, and leave the others. `null` unsets one."""
    return actions.set_context(id, body).current_context()


def _socket(request: ApiRequest, conversation: Conversation) -> dict[str, Any]:
    return {"id": conversation.pk, "socket_url": socket_url(request, conversation.pk)}


def _present(request: ApiRequest, conversation: Conversation) -> dict[str, Any]:
    staff = vars(conversation) | {
        "operator": conversation.operator and conversation.operator.username,
        "priority": Priority(conversation.priority).name.lower(),
        "tags": [tag.name for tag in conversation.tags.all()],
    }
    return vars(conversation) | {
        "customer": vars(conversation.customer),
        "team": conversation.team.slug,
        "staff": staff if VIEW in request.auth.permissions else None,
    }
