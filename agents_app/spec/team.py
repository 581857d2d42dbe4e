"""A team as frozen values: what a release stores and what a turn runs on."""

import hashlib
import re
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

from agents_app.guardrails import keywords, patterns
from agents_app.guardrails.folding import is_blank
from agents_app.guardrails.language import Language

FORMAT = 1
SLUG_PATTERN = r"^[a-z][a-z0-9_-]*$"
SLUG_RULE = "Start with a letter, and use only lower-case letters, digits, - and _"
MAX_SLUG = 50  # Providers allow a tool name 64 characters, "transfer_to_" included.
MAX_NAME = 100
MAX_TEXT = 20_000


def _tidy(text: str) -> str:
    if "\0" in text:
        raise ValueError("Text may not hold a NUL character")
    return text.replace("\r\n", "\n")


def _slug(text: str) -> str:
    if not re.match(SLUG_PATTERN, text):
        raise ValueError(SLUG_RULE)
    return text


Slug = Annotated[str, StringConstraints(max_length=MAX_SLUG), AfterValidator(_slug)]
Label = Annotated[str, StringConstraints(max_length=MAX_NAME), AfterValidator(_tidy)]
Text = Annotated[str, StringConstraints(max_length=MAX_TEXT), AfterValidator(_tidy)]
Term = Annotated[str, StringConstraints(pattern=r"^[^\r\n]+$", max_length=1000), AfterValidator(_tidy)]
Stage = Literal["input", "output"]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class RuleSpec(Value):
    name: Label = Field(min_length=1)
    stage: Stage
    kind: Literal["keywords", "pattern"]
    terms: tuple[Term, ...] = Field(min_length=1, max_length=1000)
    action: Literal["block", "escalate"] = "block"
    reply: Text = ""
    """What the customer reads in place of an answer when the rule blocks."""
    reply_zh: Text = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.action == "block" and not self.reply:
            raise ValueError("A rule that blocks needs a reply for the customer")
        for term in self.terms:
            if is_blank(term):
                raise ValueError("A term may not be blank")
            if self.kind == "pattern" and patterns.compile_pattern(term).search(""):
                raise ValueError(f"“{term}” matches the empty text, so it would match everything")
        return self

    def find(self, text: str) -> str | None:
        """Return the term that the text matches."""
        find = keywords.find if self.kind == "keywords" else patterns.find
        return find(self.terms, text)

    @cached_property
    def reach(self) -> int | None:
        """How many characters a match can span, or None when only the whole text can be judged."""
        return keywords.reach(self.terms) if self.kind == "keywords" else None

    def reply_in(self, language: Language) -> str:
        return self.reply_zh if language == "zh" and self.reply_zh else self.reply


class HandoffSpec(Value):
    to: Slug
    description: Text = Field(min_length=1)
    """Tells the model when to hand off."""

    @property
    def tool_name(self) -> str:
        return f"transfer_to_{self.to}"


class AgentSpec(Value):
    slug: Slug
    name: Label = Field(min_length=1)
    instructions: Text = Field(min_length=1)
    provider: Label = ""
    """A provider's name, or blank for the default one. Its address and key stay out of the spec."""
    model: Label = ""
    """Blank for the provider's own model."""
    tools: tuple[Slug, ...] = ()
    handoffs: tuple[HandoffSpec, ...] = ()
    rules: tuple[RuleSpec, ...] = ()


class TeamSpec(Value):
    format: int = Field(default=FORMAT, ge=1, le=FORMAT)
    slug: Slug
    name: Label = Field(min_length=1)
    entry: Slug
    instructions: Text = ""
    """Read by every agent, before its own."""
    rules: tuple[RuleSpec, ...] = Field(default=(), max_length=200)
    agents: tuple[AgentSpec, ...] = Field(min_length=1, max_length=200)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()

    def __hash__(self) -> int:
        return hash(self.digest)

    def agent(self, slug: str) -> AgentSpec:
        """The agent with this slug, or the entry agent if the team has none such any more."""
        by_slug = {agent.slug: agent for agent in self.agents}
        return by_slug.get(slug) or by_slug[self.entry]

    def rules_for(self, agent: AgentSpec, stage: Stage) -> list[RuleSpec]:
        return [rule for rule in (*self.rules, *agent.rules) if rule.stage == stage]
