"""Claim a due turn, keep its lease alive, and find the turns that nobody is running."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, cast
from uuid import UUID, uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from agents_app.definitions.endpoints import load_endpoints
from agents_app.definitions.prepared import prepared
from agents_app.definitions.specs import release_spec
from agents_app.definitions.tools import own_tools_of
from agents_app.guardrails.language import Language
from agents_app.runtime.history import FLOOD_WINDOW, FRESH_STARTS, WINDOW_ENTRIES
from agents_app.runtime.values import Context, Entry, Escalation, Kind, Transcript
from agents_app.spec.team import TeamSpec
from support.conversations.log import append_events, lock_with_release
from support.conversations.models import Conversation, Event
from support.conversations.ownership import queue_for_a_person, stop_turn
from support.conversations.pausing import divert_to_people
from support.conversations.text import spared_by_rules
from support.core.background import wake

from .budgeting import lease_within_budget

TURN_TASK = "support.turns.tasks.take_turn"
LEASE = timedelta(seconds=8)
MAX_LOST_LEASES = 3
MAX_EVENTS_READ = 500
WAKE_UP_GRACE = timedelta(seconds=1)
_LINE = ("kind", "text", "author", "data", "seq", "at")


@dataclass(frozen=True)
class Claim:
    """A leased turn, with all that it needs to run."""

    conversation_id: UUID
    customer_id: int
    team_id: int
    epoch: int
    through: int
    """The last customer message that this turn answers."""
    release_id: int
    spec: TeamSpec
    owner: str
    transcript: Transcript
    context: Context
    key: UUID = field(default_factory=uuid4)

    @property
    def first_unanswered(self) -> int:
        waiting = (entry.seq for entry in self.transcript.entries if entry.kind == Kind.CUSTOMER)
        return next(seq for seq in waiting if seq > self.transcript.answered_through)


@transaction.atomic
def claim_turn(conversation_id: UUID | str, *, held_epoch: int | None = None) -> Claim | None:
    """Lease the conversation's due turn. A turn that restarts passes the epoch that it already holds."""
    try:
        conversation = lock_with_release(conversation_id)
    except Conversation.DoesNotExist:  # It has been erased.
        return None
    if not conversation.turn_due or held_epoch not in (None, conversation.epoch):
        return None
    if conversation.are_agents_paused:
        divert_to_people(conversation)
        return None
    now = timezone.now()
    if conversation.lease_until and held_epoch is None:
        if conversation.lease_until > now:
            return None
        conversation.epoch += 1
        conversation.lost_leases += 1
        if conversation.lost_leases >= MAX_LOST_LEASES:
            _give_up(conversation)
            return None
        conversation.lease_until = now + LEASE
        append_events(conversation, [])  # Sockets learn the new epoch, and drop the dead turn's text.
    if reason := lease_within_budget(conversation, now + LEASE):
        divert_to_people(conversation, reason)
        return None
    return claim_of(conversation, release_spec(conversation.digest))


def claim_of(conversation: Any, spec: TeamSpec) -> Claim:
    """For a conversation from `lock_with_release`."""
    return Claim(
        conversation_id=conversation.pk,
        customer_id=conversation.customer_id,
        team_id=conversation.team_id,
        epoch=conversation.epoch,
        through=conversation.last_customer_seq,
        release_id=conversation.release_id,
        spec=spec,
        owner=conversation.agent,
        transcript=_read_transcript(conversation, spec),
        context=turn_context(conversation, spec),
    )


def turn_context(conversation: Conversation, spec: TeamSpec) -> Context:
    spared = spared_by_rules(conversation, spec)
    return Context(
        load_endpoints(),
        cast(Language, conversation.language),
        conversation.context,
        spared,
        shows_model_input=settings.RAW_CALL_DAYS > 0,
        tools=own_tools_of(spec),
    )


def _give_up(conversation: Conversation) -> None:
    turn_end = stop_turn(conversation)
    conversation.answered_through = conversation.last_customer_seq
    failure = Escalation(
        gettext_noop("The turn was cut short %(count)s times.") % {"count": MAX_LOST_LEASES}, is_failure=True
    )
    append_events(conversation, [queue_for_a_person(conversation, failure, author=""), *turn_end])


def _read_transcript(conversation: Conversation, spec: TeamSpec) -> Transcript:
    """All that is unanswered, and enough before it to fill the history window."""
    start = min(conversation.answered_through, conversation.last_seq - WINDOW_ENTRIES * 3 // 2)
    oldest = conversation.last_seq - MAX_EVENTS_READ
    rows = _lines_after(conversation.pk, start := max(start, oldest))
    is_wanted = Q()
    if "flood" in spec.rule_kinds:  # It counts the last minute's messages, however many lines they took.
        is_wanted |= Q(seq__gt=oldest, at__gte=timezone.now() - FLOOD_WINDOW * 2)
    if any(route.to_person and not route.reads_words for route in spec.routes):  # A hand-back pauses it.
        is_wanted |= Q(kind__in=FRESH_STARTS)
    if is_wanted and start > 0:
        rows[:0] = conversation.events.filter(is_wanted, seq__lte=start).values_list(*_LINE)
    entries = tuple(Entry(*row) for row in rows)
    return Transcript(entries, conversation.answered_through, conversation.screened_through)


@prepared
def _lines_after(conversation_id: UUID, seq: int) -> QuerySet[Event, Any]:
    return Event.objects.filter(conversation=conversation_id, seq__gt=seq).values_list(*_LINE)


def renew_leases(epochs: Mapping[UUID, int]) -> dict[UUID, tuple[int, int]]:
    """Extend these turns' leases. Return each conversation's epoch and latest customer message."""
    conversations = Conversation.objects.filter(pk__in=epochs)
    with transaction.atomic():
        # Waiting for one busy row would let every other lease lapse. The next beat renews it.
        free = conversations.filter(lease_until__isnull=False).select_for_update(
            skip_locked=True, no_key=True
        )
        held = [pk for pk, epoch in free.values_list("pk", "epoch") if epoch == epochs[pk]]
        Conversation.objects.filter(pk__in=held).update(lease_until=timezone.now() + LEASE)
    rows = conversations.values_list("pk", "epoch", "last_customer_seq")
    return {pk: (epoch, last_customer_seq) for pk, epoch, last_customer_seq in rows}


def wake_due_turns() -> None:
    now = timezone.now()
    unattended = Q(lease_until=None, updated_at__lte=now - WAKE_UP_GRACE) | Q(lease_until__lte=now)
    due = Conversation.objects.filter(unattended, turn_due=True).order_by("updated_at")
    for conversation_id in due.values_list("pk", flat=True)[:200]:
        wake(TURN_TASK, conversation_id)


def wake_turn_if_due(conversation: Conversation, **_: Any) -> None:
    # While a turn runs, its own commit comes back here.
    if conversation.turn_due and conversation.lease_until is None:
        wake(TURN_TASK, conversation.pk)
