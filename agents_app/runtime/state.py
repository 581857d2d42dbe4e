"""What one running turn knows. SDK agents are shared between turns, and find theirs here."""

import asyncio
from contextvars import ContextVar
from typing import Any, Literal

from agents_app.guardrails.masking import digits_of, sensitive_numbers
from agents_app.spec.team import TeamSpec

from . import history
from .tools import TOOLS, Handlers, ToolSpec
from .values import Context, Entry, Escalation, Kind, Output, Step, Transcript


class Halt(Exception):
    """Ends the SDK's run without being a failure."""


class TurnState:
    def __init__(
        self, spec: TeamSpec, owner: str, transcript: Transcript, context: Context, handlers: Handlers
    ) -> None:
        self.spec, self.context, self.handlers = spec, context, handlers
        self.agent = spec.agent(owner)
        self.entries = list(transcript.entries)
        self.answered_through = transcript.answered_through
        self.facts = dict(context.facts)
        # What survived masking on its way into the transcript is a known order or tracking number.
        known = [*self.facts.values(), *(f"{entry.text}|{entry.data}" for entry in self.entries)]
        self.spared = sensitive_numbers("|".join(known))
        for entry in self.entries:
            if entry.kind == Kind.TOOL and (tool := TOOLS.get(entry.data["tool"])):
                self.spare_identifiers(tool, entry.data["result"])
        self.outputs: asyncio.Queue[Output | None] = asyncio.Queue()
        self.escalation: Escalation | None = None
        # Raised before the next model call, since the SDK turns an error inside a tool into text.
        self.stop: Exception | None = None
        self.handoffs = 0
        self.call_ids: set[str] = set()
        self.failed_providers: set[str] = set()

    def emit(self, output: Output) -> None:
        self.outputs.put_nowait(output)

    def spare_identifiers(self, tool: ToolSpec, result: dict[str, Any]) -> None:
        self.spared |= {digits_of(result[key]) for key in result.keys() & tool.identifiers}

    def entry(self, kind: Kind, text: str = "", **data: Any) -> Entry:
        return Entry(kind, text, self.agent.name, {"agent": self.agent.slug, **data})

    def record(self, kind: Kind, text: str = "", **data: Any) -> None:
        self.add(self.entry(kind, text, **data))

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.emit(entry)

    def start_step(self, kind: Literal["model", "rule"], name: str, detail: str) -> Step:
        step = Step(kind, self.agent.name, name, detail)
        self.emit(step)
        return step

    def escalate(self, escalation: Escalation) -> None:
        self.escalation = escalation
        self.stop = Halt()

    def unanswered(self) -> list[Entry]:
        return history.unanswered(self.entries, self.answered_through)

    def model_input(self) -> list[Any]:
        return history.model_input(
            self.entries, agent=self.agent.slug, answered_through=self.answered_through
        )


current_turn: ContextVar[TurnState] = ContextVar("current_turn")
