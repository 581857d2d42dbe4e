"""Who has a conversation. An operator's key acts as that operator, and a shop's for the customer."""

from typing import Any
from uuid import UUID

from ninja import Router
from ninja.errors import HttpError
from pydantic import Field

from support.conversations import ownership, wishes

from .access import OPEN, OPERATE, ApiRequest, Key
from .conversations import ConversationOut, read_conversation
from .schemas import LAST_SEQ, Input, Line, Number, Prose

router = Router(tags=["conversations"], auth=Key(OPERATE, OPEN))


class EscalationIn(Input):
    note: Prose = Field("", description="An operator's private note for whoever takes it.")


class HandBackIn(Input):
    agent: Line = Field("", description="An operator's choice of agent. By default, its last.")
    instruction: Prose = Field("", description="From an operator to the agent. The customer does not see it.")


class ResolutionIn(Input):
    seen_through: Number = Field(LAST_SEQ, description="409 if the customer has written after this `seq`.")


class RatingIn(Input):
    score: int = Field(ge=1, le=5)


_NO_NOTE, _NO_CHOICE, _ALL_SEEN = EscalationIn(), HandBackIn(), ResolutionIn()


@router.post("/{uuid:id}/takeover", response=ConversationOut, auth=Key(OPERATE))
def take_over(request: ApiRequest, id: UUID) -> Any:
    """Make the key's account the conversation's owner. 409 if another operator has it."""
    ownership.take_over(id, operator=request.auth.account)
    return read_conversation(request, id)


@router.post("/{uuid:id}/escalate", response=ConversationOut)
def escalate(request: ApiRequest, id: UUID, body: EscalationIn = _NO_NOTE) -> Any:
    """Queue it for a person. With the role `shop`, it is the customer who asks for one."""
    if _is_operator(request, body):
        ownership.escalate(id, body.note, operator=request.auth.account)
    else:
        wishes.request_person(id)
    return read_conversation(request, id)


@router.post("/{uuid:id}/handback", response=ConversationOut)
def hand_back(request: ApiRequest, id: UUID, body: HandBackIn = _NO_CHOICE) -> Any:
    """Return it to the agents. With the role `shop`, the customer leaves the queue."""
    if _is_operator(request, body):
        ownership.hand_back(id, operator=request.auth.account, agent=body.agent, instruction=body.instruction)
    else:
        wishes.leave_queue(id)
    return read_conversation(request, id)


@router.post("/{uuid:id}/resolve", response=ConversationOut)
def resolve(request: ApiRequest, id: UUID, body: ResolutionIn = _ALL_SEEN) -> Any:
    """With the role `shop`, the customer ends it. Their next message reopens it."""
    if _is_operator(request, body):
        ownership.resolve(id, operator=request.auth.account, seen_through=body.seen_through)
    else:
        wishes.end_chat(id)
    return read_conversation(request, id)


@router.post("/{uuid:id}/rating", response=ConversationOut, auth=Key(OPEN))
def rate(request: ApiRequest, id: UUID, body: RatingIn) -> Any:
    """The customer's rating. It counts once for each time that the conversation is resolved."""
    wishes.rate(id, body.score)
    return read_conversation(request, id)


def _is_operator(request: ApiRequest, body: Input) -> bool:
    if OPERATE in request.auth.permissions:
        return True
    if given := body.model_dump(exclude_defaults=True):
        raise HttpError(403, f"`{min(given)}` takes the role operator.")
    return False
