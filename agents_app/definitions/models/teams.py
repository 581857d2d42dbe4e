from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agents_app.spec import context
from agents_app.spec.base import MAX_LINE, MAX_NAME, MAX_SLUG, MAX_TEXT
from agents_app.spec.team import ModelOptions
from agents_app.wording import listed

from .parts import LANGUAGE_CHOICES, Part, validate_slug
from .providers import Provider

_PLACEHOLDERS = _("{{ context.NAME }} puts in the value of one of the team's context fields.")
_SETTERS = {
    "shop": pgettext_lazy("sets a context field", "shop"),
    "tool": pgettext_lazy("sets a context field", "tool"),
    "handoff": pgettext_lazy("sets a context field", "handoff"),
    "model": pgettext_lazy("sets a context field", "model"),
}


class Team(models.Model):
    name = models.CharField(
        _("name"), max_length=MAX_NAME, help_text=_("Customers see it at the top of the chat.")
    )
    slug = models.CharField(
        _("slug"),
        max_length=MAX_SLUG,
        unique=True,
        validators=[validate_slug],
        help_text=_("A short name for addresses and files. The team's chat is at /chat/?team=SLUG."),
    )
    entry_agent = models.ForeignKey(
        "Agent",
        models.SET_NULL,
        verbose_name=_("entry agent"),
        null=True,
        blank=True,
        related_name="+",
        help_text=_("Answers the first message of every conversation."),
    )
    instructions = models.TextField(
        _("instructions"),
        max_length=MAX_TEXT,
        blank=True,
        help_text=format_lazy(
            "{} {}", _("Every agent of the team reads these before its own."), _PLACEHOLDERS
        ),
    )
    live_release = models.ForeignKey(
        "Release", models.PROTECT, verbose_name=_("live release"), null=True, editable=False, related_name="+"
    )
    # While a canary runs: its release, and the percentage of new conversations that get it.
    canary_release = models.ForeignKey("Release", models.PROTECT, null=True, editable=False, related_name="+")
    canary_share = models.PositiveSmallIntegerField(default=0, db_default=0, editable=False)

    class Meta:
        permissions = [("publish_team", "Can publish a team")]
        verbose_name = _("team")
        verbose_name_plural = _("teams")

    def __str__(self) -> str:
        return self.name


class ContextField(Part):
    team = models.ForeignKey(Team, models.CASCADE, verbose_name=_("team"), related_name="context_fields")
    name = models.CharField(
        _("name"),
        max_length=MAX_SLUG,
        help_text=_(
            "Such as tier or flight_number. Instructions, conditions and the API call it by this name."
        ),
    )
    description = models.CharField(
        _("description"),
        max_length=MAX_LINE,
        blank=True,
        help_text=_("What it means. A model that may set it reads this."),
    )
    type = models.CharField(
        _("type"),
        max_length=20,
        default="text",
        choices=[
            ("text", _("A short text")),
            ("number", _("A number")),
            ("yes_no", _("Yes or no")),
            ("choice", _("One of a list of choices")),
        ],
        help_text=_("A value of another type is refused."),
    )
    choices = models.JSONField(_("choices"), default=list, blank=True, help_text=_("One on each line."))
    default = models.CharField(
        _("starts as"),
        max_length=MAX_LINE,
        blank=True,
        help_text=_("Its value until something sets it. May be blank."),
    )
    set_by = models.JSONField(
        _("may be set by"), default=list, help_text=_("Whatever is not ticked here can never change it.")
    )

    class Meta(Part.Meta):
        constraints = [
            models.UniqueConstraint(
                "team",
                "name",
                name="one_field_per_name",
                violation_error_message=_("The team has a field of this name already."),
            )
        ]
        verbose_name = _("context field")
        verbose_name_plural = _("context fields")

    def __str__(self) -> str:
        return self.name

    @property
    def setters(self) -> str:
        return listed(str(_SETTERS[setter]) for setter in self.set_by)

    def as_data(self) -> dict[str, Any]:
        choices = self.choices if self.type == "choice" else []
        return self.values_of(context.ContextField.model_fields) | {"choices": choices}


class Agent(Part):
    team = models.ForeignKey(Team, models.CASCADE, verbose_name=_("team"), related_name="agents")
    name = models.CharField(
        _("name"), max_length=MAX_NAME, help_text=_("Customers see it above the agent's replies.")
    )
    slug = models.CharField(
        _("slug"),
        max_length=MAX_SLUG,
        validators=[validate_slug],
        help_text=_("A short name in Latin letters. Other agents reach it by transfer_to_SLUG."),
    )
    instructions = models.TextField(
        _("instructions"),
        max_length=MAX_TEXT,
        help_text=format_lazy(
            "{} {}",
            _("What the agent does and how, in plain words. Customers never see them."),
            _PLACEHOLDERS,
        ),
    )
    tools = models.JSONField(
        _("tools"), default=list, blank=True, help_text=_("What the agent can do besides talk.")
    )
    reply_language = models.CharField(
        _("reply language"),
        max_length=8,
        blank=True,
        choices=[("", pgettext_lazy("agent", "The customer's")), *LANGUAGE_CHOICES],
        help_text=_("The agent is told to reply in it. To enforce that, add a guardrail rule on language."),
    )
    must_hand_off = models.BooleanField(
        _("must hand off"),
        default=False,
        help_text=_(
            "For a stage of a pipeline: it does its part, hands on, and never writes to the customer."
        ),
    )
    provider = models.ForeignKey(
        Provider,
        models.PROTECT,
        verbose_name=_("provider"),
        null=True,
        blank=True,
        help_text=_("Leave blank for the default provider."),
    )
    model = models.CharField(
        _("model"), max_length=MAX_NAME, blank=True, help_text=_("Leave blank for the provider's model.")
    )
    temperature = models.FloatField(
        _("temperature"),
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(2)],
        help_text=_("From 0, the same answer each time, to 2, very varied. Reasoning models may refuse it."),
    )
    top_p = models.FloatField(
        _("top p"),
        null=True,
        blank=True,
        help_text=_("Up to 1. Another way to limit variety: set this or the temperature."),
    )
    max_tokens = models.PositiveIntegerField(
        _("most tokens"),
        null=True,
        blank=True,
        help_text=_(
            "A cap on each answer, reasoning included. One that is cut off is not sent: be generous."
        ),
    )
    reasoning_effort = models.CharField(
        _("reasoning effort"),
        max_length=10,
        blank=True,
        choices=[(effort, effort) for effort in ("none", "minimal", "low", "medium", "high")],
        help_text=_("Only for reasoning models. More is slower and dearer."),
    )
    output_schema = models.TextField(
        pgettext_lazy("agent", "fields"),
        max_length=MAX_TEXT,
        blank=True,
        help_text=(
            _(
                "One on each line, such as “message (text, required): What to tell the customer” or "
                "“eta_days (whole number)”. Also: number, yes or no. "
                "For lists or choices, paste a JSON schema."
            )
        ),
    )
    output_template = models.TextField(
        pgettext_lazy("agent", "wording"),
        max_length=MAX_TEXT,
        blank=True,
        help_text=(
            _(
                "What the customer reads, such as: Expect it in {{ output.eta_days }} days. "
                "A line is left out if one of its fields has no value."
            )
        ),
    )
    output_template_zh = models.TextField(
        _("wording in Chinese"),
        max_length=MAX_TEXT,
        blank=True,
        help_text=_("For customers who write Chinese."),
    )

    class Meta(Part.Meta):
        constraints = [
            models.UniqueConstraint(
                "team",
                "slug",
                name="one_agent_per_slug",
                violation_error_message=_("Another agent of this team has this slug."),
            )
        ]
        verbose_name = _("agent")
        verbose_name_plural = _("agents")

    def __str__(self) -> str:
        return self.name

    def as_data(self) -> dict[str, Any]:
        """Without its handoffs, consultations and rules."""
        return {
            **self.values_of(
                ["slug", "name", "instructions", "model", "reply_language", "must_hand_off", "tools"]
            ),
            **self.values_of(["output_schema", "output_template", "output_template_zh"]),
            "provider": self.provider.name if self.provider else "",
            "settings": self.values_of(ModelOptions.model_fields),
        }
