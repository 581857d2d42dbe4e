from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.text import format_lazy
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.spec.base import MAX_LINE, MAX_NAME, MAX_SLUG, MAX_TEXT
from agents_app.spec.edges import HandoffSpec, RouteSpec

from .parts import LANGUAGE_CHOICES, Part, validate_slug
from .teams import Agent, Team

_SUMMARIES = [
    ("briefing", _("A briefing written by the sender, and the customer's latest messages")),
    ("fields", _("Only the fields that the model fills in")),
]
_HISTORIES = [
    ("customer", _("Only the customer's messages")),
    ("messages", _("Everyone's messages, without tool calls")),
    ("nested", _("Everything, folded into one message")),
    ("full", _("Everything, as it happened")),
]
_SEES = _("It always gets the messages that await an answer, and never more than the sender could see.")
_CONDITION = _(
    "A condition on the context, such as: tier is premium. Also: is not, is one of, is set, <, >. "
    "Join several with “and”. It can test handoff_count, and the context fields."
)
_SETS = _("One on each line, such as: stage = refund. Each must be a context field that handoffs may set.")


class Edge(Part):
    """Leads from one agent to another of the same team."""

    source: Any
    target: Any

    class Meta(Part.Meta):
        abstract = True

    def clean(self) -> None:
        source, target = getattr(self, "source", None), getattr(self, "target", None)
        if source and target and (source == target or source.team_id != target.team_id):
            raise ValidationError({"target": gettext("Choose another agent of the same team.")})

    @property
    def team(self) -> Any:
        return self.source.team


class Handoff(Edge):
    source = models.ForeignKey(
        Agent, models.CASCADE, related_name="handoffs", verbose_name=pgettext_lazy("handoff", "from")
    )
    target = models.ForeignKey(
        Agent, models.CASCADE, related_name="+", verbose_name=pgettext_lazy("handoff", "to")
    )
    description = models.TextField(
        _("description"),
        max_length=MAX_TEXT,
        help_text=_("When to hand off. The model chooses between handoffs by these words."),
    )
    tool = models.CharField(
        _("tool name"),
        max_length=MAX_SLUG,
        blank=True,
        validators=[validate_slug],
        help_text=_("What the model calls this handoff. Leave blank for transfer_to_SLUG."),
    )
    when = models.CharField(
        _("only when"),
        max_length=MAX_LINE,
        blank=True,
        help_text=format_lazy("{} {}", _("Leave blank for always."), _CONDITION),
    )
    fields = models.JSONField(
        _("the model must fill in"),
        default=list,
        blank=True,
        help_text=(
            _(
                "One field on each line, such as “reason: Why they are unhappy” or, with choices, “priority "
                "(low, normal, high): How urgent it is”. One named like a context field is kept in it."
            )
        ),
    )
    sets = models.JSONField(_("sets context"), default=dict, blank=True, help_text=_SETS)
    sees = models.CharField(
        _("the next agent sees"),
        max_length=10,
        default="briefing",
        choices=_SUMMARIES + _HISTORIES,
        help_text=_SEES,
    )

    class Meta(Edge.Meta):
        unique_together = [("source", "target")]
        verbose_name = _("handoff")
        verbose_name_plural = _("handoffs")

    def __str__(self) -> str:
        return f"{self.source} → {self.target}"

    def as_data(self) -> dict[str, Any]:
        return {"to": self.target.slug} | self.values_of(
            name for name in HandoffSpec.model_fields if name != "to"
        )


class Consultation(Edge):
    source = models.ForeignKey(
        Agent,
        models.CASCADE,
        related_name="consults",
        verbose_name=pgettext_lazy("consultation", "supervisor"),
    )
    target = models.ForeignKey(
        Agent, models.CASCADE, related_name="+", verbose_name=pgettext_lazy("consultation", "asks")
    )
    description = models.TextField(
        _("description"),
        max_length=MAX_TEXT,
        help_text=_("What this agent knows. The supervisor chooses whom to ask by these words."),
    )

    class Meta(Edge.Meta):
        unique_together = [("source", "target")]
        verbose_name = _("consultation")
        verbose_name_plural = _("consultations")

    def __str__(self) -> str:
        return gettext("%(source)s asks %(target)s") % {"source": self.source, "target": self.target}

    def as_data(self) -> dict[str, Any]:
        return {"agent": self.target.slug, "description": self.description}


class Route(Part):
    team = models.ForeignKey(Team, models.CASCADE, verbose_name=_("team"), related_name="routes")
    name = models.CharField(_("name"), max_length=MAX_NAME, help_text=_("Staff see it in transcripts."))
    position = models.PositiveIntegerField(
        pgettext_lazy("routing rule", "order"),
        null=True,
        blank=True,
        help_text=_(
            "The lowest number is tried first, and the first rule that is met decides. Blank is last."
        ),
    )
    keywords = models.JSONField(
        _("keywords"),
        default=list,
        blank=True,
        help_text=_("One word or phrase on each line. Any one of them is enough."),
    )
    patterns = models.JSONField(
        _("patterns"),
        default=list,
        blank=True,
        help_text=_("One regular expression (RE2) on each line. A pattern or a keyword is enough."),
    )
    language = models.CharField(
        _("language"),
        max_length=8,
        blank=True,
        choices=[("", pgettext_lazy("routing rule", "Any")), *LANGUAGE_CHOICES],
        help_text=_("A message too short to tell, such as “ok”, is in no language."),
    )
    when = models.CharField(_("only when"), max_length=MAX_LINE, blank=True, help_text=_CONDITION)
    # Slugs, not rows: if deleting an agent emptied the list, the rule would apply to all.
    while_with = models.JSONField(
        _("only while with"),
        default=list,
        blank=True,
        help_text=_("Tick none, and the rule applies whichever agent has the conversation."),
    )
    target = models.ForeignKey(
        Agent,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=pgettext_lazy("routing rule", "an agent"),
    )
    to_person = models.BooleanField(
        pgettext_lazy("routing rule", "or a person"),
        default=False,
        help_text=_("The conversation joins the console's queue."),
    )
    sets = models.JSONField(_("sets context"), default=dict, blank=True, help_text=_SETS)
    sees = models.CharField(
        _("the agent sees"), max_length=10, default="messages", choices=_HISTORIES, help_text=_SEES
    )

    class Meta(Part.Meta):
        verbose_name = _("routing rule")
        verbose_name_plural = _("routing rules")

    def __str__(self) -> str:
        return self.name

    def as_data(self) -> dict[str, Any]:
        data = self.values_of(name for name in RouteSpec.model_fields if name != "to")
        return data | {"to": self.target.slug if self.target else ""}
