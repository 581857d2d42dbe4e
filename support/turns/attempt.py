"""One run of the agents under a lease, and the only ways in which it may write."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from agents_app.definitions.prepared import prepared
from agents_app.runtime.context import advance
from agents_app.runtime.tools import StopTurn
from agents_app.runtime.values import Entry, Kind, ModelInput, Outcome, Step, ToolStarted, now
from support.conversations.log import append_events, lock_conversation
from support.conversations.models import Conversation
from support.conversations.ownership import queue_for_a_person

from .draft import Draft
from .lease import Claim
from .models import Turn
from .raw_calls import as_stored
from .trace import store_trace

ERASED = (-1, 0)
"""The epoch and latest message of a conversation that is gone: any turn in it is stale."""


class Stale(StopTurn):
    """The epoch has moved on, so this turn may neither speak nor spend."""


class Superseded(StopTurn):
    """The customer has written again, and nothing has been shown or done yet."""


@prepared
def _standing(pk: UUID) -> QuerySet[Conversation, tuple[int, int]]:
    return Conversation.objects.filter(pk=pk).values_list("epoch", "last_customer_seq")


@dataclass
class Attempt:
    claim: Claim
    may_restart: bool
    """False once a word is shown or a tool has had an effect."""
    pending: list[Entry] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    calls: list[ModelInput] = field(default_factory=list)
    running_tool: ToolStarted | None = None
    refund_ids: set[UUID] = field(default_factory=set)
    started_at: datetime = field(default_factory=now)

    def __post_init__(self) -> None:
        self.draft = Draft(self.claim)
        self._call_is_stored = False
        self._needs_review = False

    def add(self, entry: Entry) -> None:
        self._needs_review |= entry.asks_for_review
        if self._call_is_stored:
            self._call_is_stored = False  # This is that call, which `take_effect` has stored.
        else:
            self.pending.append(entry)

    def take_effect(self, effect: Callable[[Conversation], dict[str, Any]]) -> dict[str, Any]:
        """Run a tool's write behind the fence. Its call, and all that led to it, are stored with it."""
        assert self.running_tool
        with transaction.atomic():
            conversation = self.lock()
            *_, call = append_events(conversation, [*self.pending, self.running_tool.call])
            result = effect(conversation)
            call.data = self.running_tool.finished(result).data
            call.save(update_fields=["data"])
        self.pending, self.may_restart, self._call_is_stored = [], False, True
        self.draft.begin()
        return result

    def check(self, epoch: int, last_customer_seq: int) -> None:
        if epoch != self.claim.epoch:
            raise Stale
        if self.may_restart and last_customer_seq > self.claim.through:
            raise Superseded

    def check_now(self) -> None:
        self.check(*next(iter(_standing(self.claim.conversation_id)), ERASED))

    def lock(self) -> Conversation:
        """Begin a write. The conversation comes back as the pending entries leave it."""
        try:
            conversation = lock_conversation(self.claim.conversation_id)
        except Conversation.DoesNotExist:
            raise Stale from None
        self.check(conversation.epoch, conversation.last_customer_seq)
        conversation.screened_through = self.claim.through
        # Onto the row as it is now, so that what the shop has set meanwhile stays.
        owner = self.claim.spec.agent(conversation.agent).slug
        conversation.agent, conversation.context = advance(owner, conversation.context, self.pending)
        return conversation

    def commit(self, outcome: Outcome) -> None:
        self._commit(outcome, as_stored(self.calls, self.claim.spec, self.claim.context.identifiers))

    @transaction.atomic
    def _commit(self, outcome: Outcome, raw_calls: str | None) -> None:
        """Store the reply, the handoffs, the trace and the new owner together."""
        conversation = self.lock()
        conversation.answered_through = self.claim.through
        conversation.lease_until, conversation.lost_leases = None, 0
        entries, result = list(self.pending), Turn.Outcome.ANSWERED
        if escalation := outcome.escalation:
            author = self.claim.spec.agent(conversation.agent).name
            entries.append(queue_for_a_person(conversation, escalation, author=author))
            result = Turn.Outcome.FAILED if escalation.is_failure else Turn.Outcome.ESCALATED
        self.store_trace(result, raw_calls)
        append_events(conversation, [*entries, Entry(Kind.TURN_END)])

    def store_trace(self, outcome: Turn.Outcome, raw_calls: str | None = None) -> None:
        """Only a commit keeps its calls: those of a void turn may hold what has just been redacted."""
        store_trace(
            self.claim,
            outcome,
            self.steps,
            self.started_at,
            needs_review=self._needs_review,
            raw_calls=raw_calls,
        )
