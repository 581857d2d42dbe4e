from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from agents_app.spec.base import MAX_LINE, MAX_NAME, MAX_SLUG, MAX_TEXT
from agents_app.spec.edges import HandoffSpec, RouteSpec

from .parts import LANGUAGE_CHOICES, Part, validate_slug
from .teams import Agent, Team

_SUMMARIES = [
    ("briefing", "A briefing written by the sender, and the customer's latest messages"),
    ("fields", "Only the fields that the model fills in"),
]
_HISTORIES = [
    ("customer", "Only the customer's messages"),
    ("messages", "Everyone's messages, without tool calls"),
    ("nested", "Everything, folded into one message"),
    ("full", "Everything, as it happened"),
]
_SEES = "It always gets the messages that await an answer, and never more than the sender could see."
_CONDITION = (
    "A condition on the context, such as: tier is premium. Also: is not, is one of, is set, <, >. "
    "Join several with “and”. It can test handoff_count, and the context fields."
)
_SETS = "One on each line, such as: stage = refund. Each must be a context field that handoffs may set."


class Edge(Part):
    """Leads from one agent to another of the same team."""

    source: Any
    target: Any

    class Meta(Part.Meta):
        abstract = True

    def clean(self) -> None:
        source, target = getattr(self, "source", None), getattr(self, "target", None)
        if source and target and (source == target or source.team_id != target.team_id):
            raise ValidationError({"target": "Choose another agent of the same team."})

    @property
    def team(self) -> Any:
        return self.source.team


class Handoff(Edge):
    source = models.ForeignKey(Agent, models.CASCADE, related_name="handoffs", verbose_name="from")
    target = models.ForeignKey(Agent, models.CASCADE, related_name="+", verbose_name="to")
    description = models.TextField(
        max_length=MAX_TEXT, help_text="When to hand off. The model chooses between handoffs by these words."
    )
    tool = models.CharField(
        "tool name",
        max_length=MAX_SLUG,
        blank=True,
        validators=[validate_slug],
        help_text="What the model calls this handoff. Leave blank for transfer_to_SLUG.",
    )
    when = models.CharField(
        "only when", max_length=MAX_LINE, blank=True, help_text=f"Leave blank for always. {_CONDITION}"
    )
    fields = models.JSONField(
        "the model must fill in",
        default=list,
        blank=True,
        help_text=(
            "One field on each line, such as “reason: Why they are unhappy” or, with choices, "
            "“priority (low, normal, high): How urgent it is”. One named like a context field is kept in it."
        ),
    )
    sets = models.JSONField("sets context", default=dict, blank=True, help_text=_SETS)
    sees = models.CharField(
        "the next agent sees",
        max_length=10,
        default="briefing",
        choices=_SUMMARIES + _HISTORIES,
        help_text=_SEES,
    )

    class Meta(Edge.Meta):
        unique_together = [("source", "target")]

    def __str__(self) -> str:
        return f"{self.source} → {self.target}"

    def as_data(self) -> dict[str, Any]:
        return {"to": self.target.slug} | self.values_of(
            name for name in HandoffSpec.model_fields if name != "to"
        )


class Consultation(Edge):
    source = models.ForeignKey(Agent, models.CASCADE, related_name="consults", verbose_name="supervisor")
    target = models.ForeignKey(Agent, models.CASCADE, related_name="+", verbose_name="asks")
    description = models.TextField(
        max_length=MAX_TEXT,
        help_text="What this agent knows. The supervisor chooses whom to ask by these words.",
    )

    class Meta(Edge.Meta):
        unique_together = [("source", "target")]

    def __str__(self) -> str:
        return f"{self.source} asks {self.target}"

    def as_data(self) -> dict[str, Any]:
        return {"agent": self.target.slug, "description": self.description}


class Route(Part):
    team = models.ForeignKey(Team, models.CASCADE, related_name="routes")
    name = models.CharField(max_length=MAX_NAME, help_text="Staff see it in transcripts.")
    position = models.PositiveIntegerField(
        "order",
        null=True,
        blank=True,
        help_text="The lowest number is tried first, and the first rule that is met decides. Blank is last.",
    )
    keywords = models.JSONField(
        default=list, blank=True, help_text="One word or phrase on each line. Any one of them is enough."
    )
    patterns = models.JSONField(
        default=list,
        blank=True,
        help_text="One regular expression (RE2) on each line. A pattern or a keyword is enough.",
    )
    language = models.CharField(
        max_length=8,
        blank=True,
        choices=[("", "Any"), *LANGUAGE_CHOICES],
        help_text="A message too short to tell, such as “ok”, is in no language.",
    )
    when = models.CharField("only when", max_length=MAX_LINE, blank=True, help_text=_CONDITION)
    # Slugs, not rows: if deleting an agent emptied the list, the rule would apply to all.
    while_with = models.JSONField(
        "only while with",
        default=list,
        blank=True,
        help_text="Tick none, and the rule applies whichever agent has the conversation.",
    )
    target = models.ForeignKey(
        Agent, models.CASCADE, null=True, blank=True, related_name="+", verbose_name="an agent"
    )
    to_person = models.BooleanField(
        "or a person", default=False, help_text="The conversation joins the console's queue."
    )
    sets = models.JSONField("sets context", default=dict, blank=True, help_text=_SETS)
    sees = models.CharField(
        "the agent sees", max_length=10, default="messages", choices=_HISTORIES, help_text=_SEES
    )

    class Meta(Part.Meta):
        verbose_name = "routing rule"

    def __str__(self) -> str:
        return self.name

    def as_data(self) -> dict[str, Any]:
        data = self.values_of(name for name in RouteSpec.model_fields if name != "to")
        return data | {"to": self.target.slug if self.target else ""}
