"""The three ways in which work reaches another agent: a handoff, a routing rule and a consultation."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from agents_app.guardrails import keywords, patterns
from agents_app.wording import gettext

from .base import (
    Choice,
    FieldFault,
    FieldName,
    Label,
    LanguageCode,
    Line,
    OptionalSlug,
    Pattern,
    Slug,
    Term,
    Text,
    Value,
)
from .conditions import Condition

View = Literal["briefing", "fields", "customer", "messages", "nested", "full"]
# Sorted, because PostgreSQL reorders keys and a release's digest must not change.
Updates = Annotated[dict[FieldName, Term], AfterValidator(lambda updates: dict(sorted(updates.items())))]

BRIEFING = {
    "intent": "Why you are handing off: what the customer wants, in one sentence.",
    "key_fields": "Order numbers and amounts, word for word.",
    "confirmed_facts": "What tools have confirmed. May be empty.",
    "todo": "What is left to do.",
}


class HandoffField(Value):
    """Something that the model must fill in to hand off."""

    name: FieldName
    description: Line = ""
    choices: tuple[Choice, ...] = Field(default=(), max_length=100)


class HandoffSpec(Value):
    to: Slug
    description: Text = Field(min_length=1)
    """Tells the model when to hand off."""
    tool: OptionalSlug = ""
    when: Condition = ""
    fields: tuple[HandoffField, ...] = Field(default=(), max_length=20)
    sets: Updates = {}
    sees: View = "briefing"

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [*BRIEFING, *(field.name for field in self.fields)]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise FieldFault(
                "fields",
                gettext("The name “%(repeated)s” is taken, by the briefing or another field")
                % {"repeated": repeated},
            )
        if self.sees == "fields" and not self.fields:
            raise FieldFault("fields", gettext("The next agent sees only the fields, so name at least one"))
        return self

    @property
    def tool_name(self) -> str:
        return self.tool or f"transfer_to_{self.to}"


class ConsultSpec(Value):
    """The agent is asked as a tool. It answers the one who asked, who keeps the conversation."""

    agent: Slug
    description: Text = Field(min_length=1)

    @property
    def tool_name(self) -> str:
        return f"ask_{self.agent}"


class RouteSpec(Value):
    """Moves the conversation before any model is called, if every test that it has is met."""

    name: Label = Field(min_length=1)
    keywords: tuple[Term, ...] = Field(default=(), max_length=1000)
    patterns: tuple[Pattern, ...] = Field(default=(), max_length=1000)
    """One keyword or one pattern is enough."""
    language: LanguageCode = ""
    when: Condition = ""
    while_with: tuple[Slug, ...] = ()
    """Only while one of these agents has the conversation. Empty means any."""
    to: OptionalSlug = ""
    to_person: bool = False
    sets: Updates = {}
    sees: Literal["customer", "messages", "nested", "full"] = "messages"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.to) == self.to_person:
            raise FieldFault("to", gettext("Send the conversation either to an agent or to a person"))
        return self

    @property
    def reads_words(self) -> bool:
        return bool(self.keywords or self.patterns)

    def has_words_in(self, text: str) -> bool:
        return bool(
            (self.keywords and keywords.find(self.keywords, text)) or patterns.find(self.patterns, text)
        )
