"""The one place where a conversation changes and its events are numbered, stored and published."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, QuerySet, Subquery
from django.db.transaction import TransactionManagementError
from django.utils import timezone

from agents_app.definitions.prepared import insert, prepared, update
from agents_app.runtime.values import Entry, Kind
from support.desk.models import DeskSettings

from .mailing import MAIL_DELAY, is_worth_mailing
from .models import LIVE_RELEASE, Conversation, Event, Owner
from .notices import publish

_STATE = (
    *("language", "context", "owner", "agent", "operator", "is_resolved", "needs_a_person"),
    *("owner_since", "waiting_since", "priority", "rating", "contact_email", "mail_due_at", "told_through"),
    *("last_seq", "last_customer_seq", "answered_through", "screened_through"),
    *("epoch", "lease_until", "lost_leases", "turn_due", "updated_at"),
)


def lock_conversation(pk: UUID | str) -> Conversation:
    """The first lock that any transaction takes."""
    return _locked(_alone, pk)


def lock_with_release(pk: UUID | str) -> Any:
    """The same in one query with its live `release_id` and `digest`, `is_blocked` and `are_agents_paused`."""
    return _locked(_with_release, pk)


def _locked(find: Callable[[UUID], list[Conversation]], pk: Any) -> Conversation:
    if not connection.in_atomic_block:
        raise TransactionManagementError("A conversation is locked only inside a transaction.")
    for conversation in find(pk):
        return conversation
    raise Conversation.DoesNotExist


def _for_update(pk: UUID) -> QuerySet[Conversation]:
    return Conversation.objects.select_for_update(of=["self"], no_key=True).filter(pk=pk)


_alone = prepared(_for_update)


@prepared
def _with_release(pk: UUID) -> QuerySet[Conversation]:
    return _for_update(pk).annotate(
        **LIVE_RELEASE,
        is_blocked=F("customer__is_blocked"),
        are_agents_paused=Subquery(DeskSettings.objects.values("are_agents_paused")[:1]),
    )


def append_events(
    conversation: Conversation, entries: Iterable[Entry], *, client_id: UUID | None = None
) -> list[Event]:
    """Save the locked conversation with these new lines, and publish both on commit.

    `client_id` is for the first line.
    """
    events: list[Event] = []
    for entry in entries:
        conversation.last_seq += 1
        if entry.kind == Kind.CUSTOMER:
            conversation.last_customer_seq = conversation.last_seq
        fields = vars(entry) | {"seq": conversation.last_seq, "client_id": None if events else client_id}
        events.append(Event(conversation=conversation, **fields))
    _derive_state(conversation, events)
    insert(*events)
    update(conversation, _STATE)
    transaction.on_commit(partial(publish, conversation, events), robust=True)
    return events


def _derive_state(conversation: Conversation, events: list[Event]) -> None:
    now = conversation.updated_at = timezone.now()
    is_unanswered = conversation.last_customer_seq > conversation.answered_through
    conversation.turn_due = conversation.owner == Owner.AGENT and is_unanswered
    if conversation.owner == Owner.AGENT:
        conversation.waiting_since = None
    elif conversation.owner == Owner.QUEUE or is_unanswered:
        conversation.waiting_since = conversation.waiting_since or now
    can_mail = settings.DEFAULT_FROM_EMAIL and conversation.mail_due_at is None
    if can_mail and (first := next(filter(is_worth_mailing, events), None)):
        conversation.mail_due_at, conversation.told_through = now + MAIL_DELAY, first.seq - 1
