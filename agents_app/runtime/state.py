"""What one running turn knows. SDK agents are shared between turns, and find theirs here."""

import asyncio
from collections import Counter
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal

from agents_app.guardrails.masking import identifiers_in, sensitive_numbers
from agents_app.spec.context import Setter
from agents_app.spec.team import TeamSpec

from . import history
from .context import Values, advance, context_entry, current_values
from .tools import TOOLS, Handlers, ToolSpec
from .values import Context, Entry, Escalation, Kind, Output, Step, Transcript

JUDGES_AT_ONCE = 8


class Halt(Exception):
    """Ends the SDK's run without being a failure."""


class Answered(Halt):
    """The agent has given its reply."""


@dataclass
class Consultation:
    answer: str = ""
    done: list[dict[str, Any]] = field(default_factory=list)
    """The results of its tools that had an effect, which the supervisor must hear of in any case."""


class TurnState:
    def __init__(
        self, spec: TeamSpec, owner: str, transcript: Transcript, context: Context, handlers: Handlers
    ) -> None:
        self.spec, self.context, self.handlers = spec, context, handlers
        self.agent = spec.agent(owner)
        self.entries = list(transcript.entries)
        self.answered_through = transcript.answered_through
        self.screened_through = transcript.screened_through
        self.values = current_values(spec, context.values)
        # What survived masking on its way into the transcript is a known order or tracking number.
        known = [*map(str, self.values.values()), *(f"{entry.text}|{entry.data}" for entry in self.entries)]
        self.spared = sensitive_numbers("|".join(known)).union(context.identifiers)
        tools = {**context.tools, **TOOLS}
        for entry in self.entries:
            if entry.kind == Kind.TOOL and (tool := tools.get(entry.data["tool"])):
                self.spare_identifiers(tool, entry.data["result"])
        self.outputs: asyncio.Queue[Output | None] = asyncio.Queue()
        self.escalation: Escalation | None = None
        # Raised before the next model call, since the SDK turns an error inside a tool into text.
        self.stop: Exception | None = None
        self.arrivals: Counter[str] = Counter()
        self.consultation: Consultation | None = None
        """Set while `agent` is one that is being consulted."""
        self.consultations = 0
        self.judging = asyncio.Semaphore(JUDGES_AT_ONCE)
        self.articles: list[dict[str, str]] = []
        self.call_ids: set[str] = set()
        self.failed_providers: set[str] = set()

    def emit(self, output: Output) -> None:
        self.outputs.put_nowait(output)

    def spare_identifiers(self, tool: ToolSpec, result: dict[str, Any]) -> None:
        self.spared |= identifiers_in(result, tool.identifiers)

    def entry(self, kind: Kind, text: str = "", **data: Any) -> Entry:
        # What a consulted agent does is on record, but in no agent's history.
        aside = {"aside": True} if self.consultation and kind == Kind.TOOL else {}
        return Entry(kind, text, self.agent.name, {"agent": self.agent.slug, **aside, **data})

    def record(self, kind: Kind, text: str = "", **data: Any) -> None:
        self.add(self.entry(kind, text, **data))

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        if entry.kind in (Kind.HANDOFF, Kind.CONTEXT):
            owner, values = advance(self.agent.slug, self.values, [entry])
            self.agent, self.values = self.spec.agent(owner), current_values(self.spec, values)
        self.emit(entry)

    def update_context(self, updates: Values, by: Setter) -> None:
        if not updates:
            return
        after = current_values(self.spec, {**self.values, **updates})
        if changed := {name: updates[name] for name in updates if after.get(name) != self.values.get(name)}:
            self.add(context_entry(changed, by, self.agent.name))

    def start_step(self, kind: Literal["model", "rule"], name: str, detail: str) -> Step:
        step = Step(kind, self.agent.name, name, detail)
        self.emit(step)
        return step

    def escalate(self, escalation: Escalation) -> None:
        self.escalation = escalation
        self.stop = Halt()

    def unanswered(self) -> list[Entry]:
        return history.unanswered(self.entries, self.answered_through)

    @property
    def hide(self) -> history.Hide:
        """Masks what the agent's rules keep from it, in whoever's words it comes."""
        rules = [rule for rule in self.spec.rules_for(self.agent, "input") if rule.action == "mask"]

        def hide(text: str) -> str:
            for rule in rules:
                text = rule.masked(text, self.spared)
            return text

        return hide if rules else str

    def model_input(self) -> list[Any]:
        return history.model_input(
            self.entries, agent=self.agent.slug, answered_through=self.answered_through, hide=self.hide
        )


current_turn: ContextVar[TurnState] = ContextVar("current_turn")
