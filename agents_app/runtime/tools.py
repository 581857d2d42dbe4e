"""What tools exist. What they do is passed to each turn, so that a dry run can pass harmless ones."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

Handlers = Mapping[str, Callable[[Any], Awaitable[dict[str, Any]]]]
"""By tool name. Each takes its validated arguments and returns JSON data for the model."""


class StopTurn(Exception):
    """Raised by a handler when the turn may no longer act. It passes through `run_turn`."""


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    arguments: type[BaseModel]
    identifiers: tuple[str, ...] = ()
    """Keys of the result that hold order or tracking numbers, which masking spares."""
    facts: tuple[str, ...] = ()
    """Keys of the result that are remembered for the rest of the conversation."""


class EscalateArguments(BaseModel):
    reason: str = Field(description="What the customer needs and what has been done, for the colleague.")


ESCALATE = ToolSpec(
    name="escalate",
    description=(
        "Pass the conversation to a person. Use it when the customer asks for a human, a real person, "
        "an operator or a manager (人工, 真人, 经理), or when you cannot help. The customer is told."
    ),
    arguments=EscalateArguments,
)

TOOLS = {ESCALATE.name: ESCALATE}


def register_tool(tool: ToolSpec) -> None:
    TOOLS[tool.name] = tool


class Briefing(BaseModel):
    """What the next agent needs to know."""

    intent: str = Field(description="Why you are handing off: what the customer wants, in one sentence.")
    key_fields: str = Field(default_factory=str, description="Order numbers and amounts, word for word.")
    confirmed_facts: str = Field(default_factory=str, description="What tools have confirmed. May be empty.")
    todo: str = Field(default_factory=str, description="What is left to do.")
