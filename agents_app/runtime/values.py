"""The plain values that go into a turn and come out of it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal

from agents_app.guardrails.language import Language

from .tools import ToolSpec

UNFINISHED = "interrupted"


def now() -> datetime:
    return datetime.now(UTC)


class Kind(StrEnum):
    """What a line of a transcript is."""

    CUSTOMER = "customer"
    AGENT = "agent"
    OPERATOR = "operator"
    REFUND = "refund"
    CHANGE = "change"
    HANDOFF = "handoff"
    TOOL = "tool"
    CONTEXT = "context"
    GUARDRAIL = "guardrail"
    FLAG = "flag"
    ESCALATION = "escalation"
    TAKEOVER = "takeover"
    HANDBACK = "handback"
    LEFT_QUEUE = "left_queue"
    RESOLUTION = "resolution"
    RATING = "rating"
    NOTE = "note"
    REVISION = "revision"
    TURN_END = "turn_end"


@dataclass(frozen=True)
class Entry:
    """One line of a transcript."""

    kind: str
    text: str = ""
    author: str = ""
    """The name of the agent or person behind it."""
    data: dict[str, Any] = field(default_factory=dict)
    seq: int = 0
    """Zero until it is stored."""
    at: datetime = field(default_factory=now)

    @property
    def rule_action(self) -> str:
        """What a guardrail rule did: one of its actions, or "failed" if it could not check."""
        return str(self.data.get("action", "block")) if self.kind == Kind.GUARDRAIL else ""

    @property
    def asks_for_review(self) -> bool:
        return self.kind == Kind.FLAG or self.rule_action in ("flag", "failed")


@dataclass(frozen=True)
class Transcript:
    entries: tuple[Entry, ...]
    """The latest lines, oldest first, already masked."""
    answered_through: int = 0
    """Customer messages after this `seq` await an answer."""
    screened_through: int = 0
    """Customer messages after this `seq` have not met the input rules."""


@dataclass(frozen=True)
class Endpoint:
    """How to reach a provider."""

    name: str
    style: Literal["responses", "chat_completions", "rehearsal"]
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    model: str = ""
    timeout: float = 30
    """Seconds of silence after which a call counts as hung."""
    input_price: Decimal = Decimal(0)
    """Per million tokens."""
    output_price: Decimal = Decimal(0)
    fallback: str = ""


REHEARSAL = Endpoint(name="rehearsal", style="rehearsal", model="rehearsal")


@dataclass(frozen=True)
class Context:
    endpoints: Mapping[str, Endpoint]
    """By provider name, with the default one also under the empty name."""
    language: Language = "en"
    values: Mapping[str, Any] = field(default_factory=dict)
    """The conversation's context fields. They outlive the history window."""
    identifiers: Collection[str] = ()
    """The digits of the customer's order and tracking numbers, which rules on personal data spare."""
    shows_model_input: bool = False
    """Also yield a ModelInput for each model call."""
    tools: Mapping[str, ToolSpec] = field(default_factory=dict)
    """The install's own. One that an agent names, and that is not here, is not offered."""


@dataclass(frozen=True)
class Delta:
    """Reply text that has passed the output rules."""

    text: str
    author: str


@dataclass(frozen=True)
class Discard:
    """Take the streamed text off the screen."""


@dataclass(frozen=True)
class ToolStarted:
    """Comes before the tool runs, so that one with an effect can store its call in the same transaction."""

    call: Entry
    """Lacks only its result."""

    def finished(self, result: dict[str, Any]) -> Entry:
        outcome = {"result": result, "duration_ms": milliseconds_since(self.call.at)}
        return replace(self.call, data=self.call.data | outcome)


@dataclass
class Step:
    """A model call or a rule check, for the trace. Yielded as it starts, and filled in as it ends.

    Only its `error` can hold words of the conversation.
    """

    kind: Literal["model", "rule"]
    agent: str
    name: str
    detail: str
    result: str = UNFINISHED
    ok: bool = False
    error: str = ""
    """What the provider or a judge said, which may quote its input."""
    duration_ms: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0
    at: datetime = field(default_factory=now)

    @property
    def has_ended(self) -> bool:
        return self.result != UNFINISHED

    def end(self, result: str, *, ok: bool) -> None:
        self.result, self.ok = result, ok
        self.duration_ms = milliseconds_since(self.at)


@dataclass(frozen=True)
class ModelInput:
    """All that the call of the Step before it is given."""

    instructions: str
    items: list[Any]
    tools: list[dict[str, Any]]
    settings: dict[str, Any]
    response: dict[str, Any] = field(default_factory=dict)
    """Filled in as the call ends: the `text` and `calls` that came, masked and before any check."""


def milliseconds_since(start: datetime) -> float:
    return round((now() - start).total_seconds() * 1000, 1)


@dataclass(frozen=True)
class Escalation:
    reason: str
    """For the operator."""
    is_failure: bool = False
    """The turn could not finish, so the customer is owed an apology."""
    from_model: bool = False
    """A model wrote the reason, and may have quoted the customer."""
    is_demanded: bool = False
    """A rule of the team's asks for a person, so the customer cannot choose the agents instead."""
    briefing: dict[str, str] = field(default_factory=dict)
    """What it added for the operator, under the names of a handoff's briefing."""


@dataclass(frozen=True)
class Outcome:
    """The last value of a turn."""

    escalation: Escalation | None = None


Output = Entry | Delta | Discard | ToolStarted | Step | ModelInput | Outcome
