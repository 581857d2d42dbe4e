"""Tell sockets and the layers above what has been committed."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.conf import settings
from django.dispatch import Signal

from agents_app.runtime.values import Kind
from support.core.push import push

from .customer_view import customer_frame
from .mailing import is_worth_mailing
from .models import Conversation, Event, Owner

STAFF_GROUP = "staff"
TYPING_SECONDS = 5
_ROUTINE = (Kind.CUSTOMER, Kind.AGENT, Kind.HANDOFF, Kind.TOOL, Kind.CONTEXT, Kind.GUARDRAIL, Kind.TURN_END)

events_committed = Signal()
"""Sent after commit, with `conversation` and `events`."""
message_redacted = Signal()
"""Sent inside the transaction, with `event`, for whoever keeps text that may quote it."""
returning_to_agents = Signal()
"""Sent inside the transaction, with `conversation` and `kind`. A receiver may raise Conflict."""

STATE_FIELDS = ("language", "owner", "is_resolved", "turn_due", "epoch", "answered_through", "last_seq")


def group_of(conversation_id: UUID | str) -> str:
    return f"conversation.{conversation_id}"


def change_notice(conversation: Conversation, events: Sequence[Event], *, after: int) -> dict[str, Any]:
    """The conversation's state, and all that its customer may see of the events that follow `after`."""
    return {
        "type": "conversation.changed",
        "after": after,
        "through": events[-1].seq if events else after,
        "frames": [frame for event in events if (frame := customer_frame(event))],
        "state": {name: getattr(conversation, name) for name in STATE_FIELDS},
        "is_worth_mailing": bool(settings.DEFAULT_FROM_EMAIL) and any(map(is_worth_mailing, events)),
    }


def announce_typing(conversation_id: UUID, role: str, *, name: str = "", user_id: int | None = None) -> None:
    """`role` is "customer", "operator", or "colleague" for what the customer must not hear of.

    It holds no text, and lapses by itself after TYPING_SECONDS.
    """
    push(group_of(conversation_id), {"type": "someone.typing", "role": role, "name": name, "user": user_id})


def notify_staff() -> None:
    push(STAFF_GROUP, {"type": "desk.changed"})


def publish(conversation: Conversation, events: list[Event]) -> None:
    after = events[0].seq - 1 if events else conversation.last_seq
    push(group_of(conversation.pk), change_notice(conversation, events, after=after))
    # What agents handle alone can wait for the console's next look.
    if conversation.owner != Owner.AGENT or any(event.kind not in _ROUTINE for event in events):
        notify_staff()
    events_committed.send(Conversation, conversation=conversation, events=events)
