"""A chat with a team's draft. It lives in memory, and changes no order, ticket or refund."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from django.utils import translation
from django.utils.translation import gettext_noop

from agents_app.definitions.models import Team
from agents_app.definitions.specs import check_team, draft_spec
from agents_app.guardrails.language import detect_language
from agents_app.runtime.context import advance, current_values, fitting_updates
from agents_app.runtime.turn import run_turn
from agents_app.runtime.values import Context, Entry, Outcome, Output, Transcript
from agents_app.spec.team import TeamSpec
from support.conversations.models import Conversation, Customer
from support.conversations.ownership import queue_for_a_person
from support.conversations.text import check_message, incoming
from support.core.database import in_database
from support.turns.dry_tools import DryTools
from support.turns.lease import MAX_EVENTS_READ, turn_context


class Playground:
    spec: TeamSpec
    """The draft as it was at the latest message."""

    def __init__(
        self, team_id: int, customer: Customer | None, context: dict[str, Any], staff_language: str
    ) -> None:
        self._staff_language = staff_language
        # Never saved. It holds the same state as a live one, for the same functions to work on.
        self.conversation = Conversation(team_id=team_id, customer=customer)
        self._standing, self._given = customer.context if customer else {}, context
        self._entries: list[Entry] = []
        self.tools = DryTools(customer.pk if customer else None, team_id, self._entries)

    async def say(self, text: str) -> AsyncIterator[Output]:
        """Yield the message as it would be stored, then all that its turn yields."""
        conversation = self.conversation
        lines, context = await in_database(self._receive, text)
        for line in lines:
            yield self._append(line)
        done = conversation.answered_through
        transcript = Transcript(tuple(self._entries[-MAX_EVENTS_READ:]), done, done)
        conversation.answered_through = conversation.last_seq
        turn = run_turn(self.spec, conversation.agent, transcript, context, self.tools.handlers())
        async with aclosing(turn):
            async for output in turn:
                if isinstance(output, Outcome) and output.escalation:
                    author = self.spec.agent(conversation.agent).name
                    yield self._append(
                        await in_database(queue_for_a_person, conversation, output.escalation, author=author)
                    )
                    self.tools.notes.append(
                        gettext_noop("A live chat would now wait for a person. Here the agents go on.")
                    )
                yield self._append(output) if isinstance(output, Entry) else output

    @property
    def values(self) -> dict[str, Any]:
        return current_values(self.spec, self.conversation.context)

    def _receive(self, text: str) -> tuple[list[Entry], Context]:
        conversation = self.conversation
        with translation.override(self._staff_language):
            check_message(text)
            spec = draft_spec(Team.objects.get(pk=conversation.team_id))
            check_team(spec)
        self.spec = spec
        if not self._entries:
            conversation.context = fitting_updates(spec, self._standing, "shop") | self._given
        conversation.language = detect_language(text) or conversation.language
        context = replace(turn_context(conversation, spec), shows_model_input=True)
        return incoming(conversation, spec, text), context

    def _append(self, entry: Entry) -> Entry:
        conversation = self.conversation
        conversation.last_seq += 1
        self._entries.append(entry := replace(entry, seq=conversation.last_seq))
        conversation.agent, conversation.context = advance(conversation.agent, conversation.context, [entry])
        return entry
