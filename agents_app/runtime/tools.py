"""What tools exist. What they do is passed to each turn, so that a dry run can pass harmless ones."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, RootModel, ValidationError

from agents_app.spec.context import as_text
from agents_app.spec.edges import BRIEFING
from agents_app.spec.references import SET_CONTEXT
from agents_app.spec.rules import TOOL_STAGES, Stage

Handler = Callable[[Any], Awaitable[dict[str, Any]]]
"""Takes a tool's validated arguments and returns JSON data for the model."""
Handlers = Mapping[str, Handler]
BEFORE_IT_RUNS: tuple[Stage, ...] = ("tool_arguments",)
ANSWER = "answer"
"""The key of a result that holds a consulted agent's words."""
ARTICLES = "articles"
"""The key of a result that lists sources, each with a `title`, a `text` and perhaps a `url`."""
REPLY = "reply"
"""The key of a result that holds all that the shop said, which so cannot pose as an error or an article."""
CHANGE = "change"
"""The key of a result that says where a requested change stands."""


class StopTurn(Exception):
    """Raised by a handler when the turn may no longer act. It passes through `run_turn`."""


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    arguments: type[BaseModel]
    results: tuple[str, ...] = ()
    """Dotted paths that the result may have. Rules can test them, and context fields take their values."""
    identifiers: tuple[str, ...] = ()
    """Keys, anywhere in the result, that hold order or tracking numbers, which masking spares."""
    facts: tuple[str, ...] = ()
    """Keys of the result that are remembered even by a team that has no such context field."""
    checked_at: tuple[Stage, ...] = TOOL_STAGES
    """A tool with an effect is checked before it runs, and only then: a blocked result would undo nothing."""
    is_strict: bool = True
    comes_with: tuple[str, ...] = ()
    """Tools of the desk's that an agent is offered along with this one."""

    @property
    def has_effect(self) -> bool:
        return "tool_result" not in self.checked_at

    def fields_at(self, stage: str) -> Collection[str]:
        return self.results if stage == "tool_result" else self.argument_names

    @property
    def argument_names(self) -> Collection[str]:
        if issubclass(self.arguments, RootModel):
            return list(self.arguments.model_json_schema()["properties"])
        return self.arguments.model_fields


class EscalateArguments(BaseModel):
    reason: str = Field(description="What the customer needs and what has been done, for the colleague.")
    confirmed_facts: Annotated[str, BeforeValidator(as_text)] = Field(
        default_factory=str, description=BRIEFING["confirmed_facts"]
    )
    todo: Annotated[str, BeforeValidator(as_text)] = Field(
        default_factory=str, description=f"{BRIEFING['todo']} May be empty."
    )


ESCALATE = ToolSpec(
    name="escalate",
    description=(
        "Pass the conversation to a person. Use it when the customer asks for a human, a real person, "
        "an operator or a manager (人工, 真人, 经理), or when you cannot help. The customer is told."
    ),
    arguments=EscalateArguments,
    checked_at=(),  # No rule may stand between a customer and a person.
)


class SetContextArguments(BaseModel):
    field: str = Field(description="The name of the field.")
    value: Annotated[str, BeforeValidator(as_text)] = Field(description="Its new value.")


CONTEXT_SETTER = ToolSpec(
    name=SET_CONTEXT,
    description="Remember something that the customer has told you, for the rest of the conversation.",
    arguments=SetContextArguments,
    checked_at=BEFORE_IT_RUNS,
)

TOOLS = {tool.name: tool for tool in (ESCALATE, CONTEXT_SETTER)}


def register_tool(tool: ToolSpec) -> None:
    TOOLS[tool.name] = tool


def as_data(arguments: BaseModel) -> dict[str, Any]:
    return arguments.model_dump(mode="json", by_alias=True)


def faults_in(error: ValidationError) -> str:
    places = (".".join(map(str, fault["loc"])) for fault in error.errors())
    faults = (
        f"{place}: {fault['msg']}" if place else fault["msg"].removeprefix("Value error, ")
        for place, fault in zip(places, error.errors(), strict=True)
    )
    return f"{'; '.join(faults)}."
