"""A team as frozen values: what a release stores and what a turn runs on."""

import hashlib
from functools import cached_property
from typing import Literal, Self

from pydantic import Field, model_validator

from agents_app.wording import gettext

from .base import FieldFault, Label, LanguageCode, Slug, Text, Value
from .context import ContextField
from .edges import ConsultSpec, HandoffSpec, RouteSpec
from .output import SchemaText
from .rules import RuleSpec, Stage

FORMAT = 1


class ModelOptions(Value):
    """What is left out is left to the provider."""

    temperature: float | None = Field(default=None, ge=0, le=2)
    top_p: float | None = Field(default=None, gt=0, le=1)
    max_tokens: int | None = Field(default=None, ge=16, le=1_000_000)
    reasoning_effort: Literal["", "none", "minimal", "low", "medium", "high"] = ""


class AgentSpec(Value):
    slug: Slug
    name: Label = Field(min_length=1)
    instructions: Text = Field(min_length=1)
    provider: Label = ""
    """A provider's name, or blank for the default one. Its address and key stay out of the spec."""
    model: Label = ""
    """Blank for the provider's own model."""
    settings: ModelOptions = ModelOptions()
    reply_language: LanguageCode = ""
    """Blank for the customer's."""
    must_hand_off: bool = False
    output_schema: SchemaText = ""
    output_template: Text = ""
    output_template_zh: Text = ""
    tools: tuple[Slug, ...] = ()
    handoffs: tuple[HandoffSpec, ...] = ()
    consults: tuple[ConsultSpec, ...] = ()
    rules: tuple[RuleSpec, ...] = ()

    @model_validator(mode="after")
    def _check_output(self) -> Self:
        if self.output_schema and not self.output_template:
            raise FieldFault("output_template", gettext("A structured output needs wording for the customer"))
        if (self.output_template or self.output_template_zh) and not self.output_schema:
            raise FieldFault("output_schema", gettext("The wording needs the fields of a structured output"))
        if self.output_schema and self.must_hand_off:
            raise FieldFault(
                "must_hand_off", gettext("Such an agent never replies, so it has no structured output")
            )
        return self


class TeamSpec(Value):
    format: int = Field(default=FORMAT, ge=1, le=FORMAT)
    slug: Slug
    name: Label = Field(min_length=1)
    entry: Slug
    instructions: Text = ""
    """Read by every agent, before its own."""
    context: tuple[ContextField, ...] = Field(default=(), max_length=50)
    routes: tuple[RouteSpec, ...] = Field(default=(), max_length=200)
    rules: tuple[RuleSpec, ...] = Field(default=(), max_length=200)
    agents: tuple[AgentSpec, ...] = Field(min_length=1, max_length=200)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def by_slug(self) -> dict[str, AgentSpec]:
        return {agent.slug: agent for agent in self.agents}

    @cached_property
    def fields(self) -> dict[str, ContextField]:
        return {field.name: field for field in self.context}

    @cached_property
    def all_rules(self) -> list[RuleSpec]:
        return [*self.rules, *(rule for agent in self.agents for rule in agent.rules)]

    @property
    def providers(self) -> set[str]:
        return ({agent.provider for agent in self.agents} | {rule.provider for rule in self.all_rules}) - {""}

    @cached_property
    def tool_names(self) -> frozenset[str]:
        return frozenset(name for agent in self.agents for name in agent.tools)

    @cached_property
    def rule_kinds(self) -> set[str]:
        return {rule.kind for rule in self.all_rules}

    def agent(self, slug: str) -> AgentSpec:
        """The agent with this slug, or the entry agent if the team has none such any more."""
        return self.by_slug.get(slug) or self.by_slug[self.entry]

    def rules_for(self, agent: AgentSpec, stage: Stage) -> list[RuleSpec]:
        return [rule for rule in (*self.rules, *agent.rules) if rule.stage == stage]
