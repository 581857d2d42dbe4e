"""Run a past turn again on the team's draft. It changes nothing, and is not stored."""

from contextlib import aclosing
from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from agents_app.definitions.specs import check_team, draft_spec
from agents_app.guardrails.language import detect_language
from agents_app.runtime.context import advance
from agents_app.runtime.values import Entry, Kind, Step
from agents_app.spec.context import HANDOFF_COUNT
from support.conversations.models import Conversation
from support.core.errors import Refused
from support.core.loop import wait_for
from support.orders.models import Order
from support.refunds.models import Refund
from support.refunds.policy import CUSTOMER_WINDOW, automatic_refunds

from .dry_run import AGENTS_GO_ON, DryRun
from .dry_tools import StoredChatTools
from .lease import MAX_EVENTS_READ
from .models import Turn

_CHANGES_OF_AGENT = (Kind.HANDOFF, Kind.HANDBACK, Kind.RESOLUTION)


@dataclass
class Replay:
    agent: str = ""
    """The name of the one that has the conversation afterwards, or blank if it is queued."""
    entries: list[Entry] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _ToolsAsOf(StoredChatTools):
    """Refunds made since are left out, or the turn would find its own refund already there."""

    moment: datetime

    def _as_left(self, stored: list[Refund]) -> list[Refund]:
        return super()._as_left([row for row in stored if row.created_at < self.moment])

    def disregarded(self, order: Order) -> int:
        since = max(self.moment, timezone.now() - CUSTOMER_WINDOW)
        later = automatic_refunds(
            currency=order.currency, order__customer=order.customer_id, created_at__gte=since
        )
        return sum(later.values_list("amount", flat=True))


def replay(turn: Turn) -> Replay:
    """Raises InvalidTeam if the draft cannot run."""
    conversation = Conversation.objects.select_related("team").get(pk=turn.conversation_id)
    check_team(spec := draft_spec(conversation.team))
    read = conversation.events.filter(seq__range=(turn.read_through - MAX_EVENTS_READ, turn.read_through))
    entries = [event.as_entry() for event in read]
    written = [entry for entry in entries if entry.kind == Kind.CUSTOMER and entry.text]
    if not written or written[-1].seq <= turn.answered_before:
        raise Refused(_("The customer's message has been redacted, so this turn cannot be replayed."))
    _wind_back(conversation, turn)
    conversation.language = next(
        filter(None, (detect_language(entry.text) for entry in reversed(written))), conversation.language
    )
    tools = _ToolsAsOf(conversation.customer_id, conversation.team_id, entries)
    tools.conversation_id, tools.moment = conversation.pk, turn.started_at
    return wait_for(_gather(DryRun(spec, conversation, tools)))


def _wind_back(conversation: Conversation, turn: Turn) -> None:
    """In memory only. A field that was set as the chat opened, and changed after the turn, is unset."""
    conversation.last_seq, conversation.answered_through = turn.read_through, turn.answered_before
    changes = [
        event.as_entry() for event in conversation.events.filter(kind__in=(Kind.CONTEXT, *_CHANGES_OF_AGENT))
    ]
    earlier = [entry for entry in changes if entry.seq <= turn.read_through]
    changed = {HANDOFF_COUNT, *advance("", {}, changes)[1]}
    opening = {name: value for name, value in conversation.context.items() if name not in changed}
    conversation.context = advance("", opening, earlier)[1]
    agents = [entry.data.get("to", "") for entry in earlier if entry.kind in _CHANGES_OF_AGENT]
    conversation.agent = agents[-1] if agents else ""


async def _gather(run: DryRun) -> Replay:
    replayed = Replay()
    async with aclosing(run.answer()) as outputs:
        async for output in outputs:
            if isinstance(output, Entry):
                replayed.entries.append(output)
            elif isinstance(output, Step):
                replayed.steps.append(output)
    if not any(entry.kind == Kind.ESCALATION for entry in replayed.entries):
        replayed.agent = run.spec.agent(run.conversation.agent).name
    replayed.notes = [note for note in run.tools.notes if note != AGENTS_GO_ON]
    return replayed
