"""A chat that lives in memory, and changes no order, ticket or refund."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext_noop

from agents_app.guardrails.language import detect_language
from agents_app.runtime.context import advance, current_values
from agents_app.runtime.values import Context, Entry, Outcome, Output, Transcript
from agents_app.spec.team import TeamSpec
from support.conversations.models import Conversation
from support.conversations.ownership import queue_for_a_person
from support.conversations.text import incoming
from support.core.database import in_database

from .dry_tools import DryTools
from .lease import MAX_EVENTS_READ, turn_context

AGENTS_GO_ON = gettext_noop("A live chat would now wait for a person. Here the agents go on.")


class DryRun:
    def __init__(self, spec: TeamSpec, conversation: Conversation, tools: DryTools) -> None:
        """`conversation` is never saved. It holds the same state as a live one, for the same functions."""
        self.spec, self.conversation, self.tools = spec, conversation, tools

    async def say(self, text: str) -> AsyncGenerator[Output, None]:
        """Yield the message as it would be stored, then all that its turn yields."""
        conversation = self.conversation
        conversation.language = detect_language(text) or conversation.language
        for line in await in_database(incoming, conversation, self.spec, text):
            yield self._append(line)
        async with aclosing(self.answer()) as outputs:
            async for output in outputs:
                yield output

    async def answer(self) -> AsyncGenerator[Output, None]:
        """Run a turn on whatever is unanswered."""
        from agents_app.runtime.turn import run_turn  # A production web process loads the engine only now.

        conversation = self.conversation
        context = await in_database(self._context)
        done = conversation.answered_through
        transcript = Transcript(tuple(self.tools.transcript[-MAX_EVENTS_READ:]), done, done)
        conversation.answered_through = conversation.last_seq
        turn = run_turn(
            self.spec, conversation.agent, transcript, context, self.tools.handlers(context.tools)
        )
        async with aclosing(turn):
            async for output in turn:
                if isinstance(output, Outcome) and output.escalation:
                    author = self.spec.agent(conversation.agent).name
                    yield self._append(
                        await in_database(queue_for_a_person, conversation, output.escalation, author=author)
                    )
                    self.tools.notes.append(AGENTS_GO_ON)
                yield self._append(output) if isinstance(output, Entry) else output

    @property
    def values(self) -> dict[str, Any]:
        return current_values(self.spec, self.conversation.context)

    def _context(self) -> Context:
        return replace(turn_context(self.conversation, self.spec), shows_model_input=True)

    def _append(self, entry: Entry) -> Entry:
        conversation = self.conversation
        conversation.last_seq += 1
        self.tools.transcript.append(entry := replace(entry, seq=conversation.last_seq))
        conversation.agent, conversation.context = advance(conversation.agent, conversation.context, [entry])
        return entry
