from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from agents_app.spec import context
from agents_app.spec.base import MAX_LINE, MAX_NAME, MAX_SLUG, MAX_TEXT
from agents_app.spec.team import ModelOptions

from .parts import LANGUAGE_CHOICES, Part, validate_slug
from .providers import Provider

_PLACEHOLDERS = "{{ context.NAME }} puts in the value of one of the team's context fields."


class Team(models.Model):
    name = models.CharField(max_length=MAX_NAME, help_text="Customers see it at the top of the chat.")
    slug = models.CharField(
        max_length=MAX_SLUG,
        unique=True,
        validators=[validate_slug],
        help_text="A short name for addresses and files. The team's chat is at /chat/?team=SLUG.",
    )
    entry_agent = models.ForeignKey(
        "Agent",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="Answers the first message of every conversation.",
    )
    instructions = models.TextField(
        max_length=MAX_TEXT,
        blank=True,
        help_text=f"Every agent of the team reads these before its own. {_PLACEHOLDERS}",
    )
    live_release = models.ForeignKey("Release", models.PROTECT, null=True, editable=False, related_name="+")

    class Meta:
        permissions = [("publish_team", "Can publish a team")]

    def __str__(self) -> str:
        return self.name


class ContextField(Part):
    team = models.ForeignKey(Team, models.CASCADE, related_name="context_fields")
    name = models.CharField(
        max_length=MAX_SLUG,
        help_text="Such as tier or flight_number. Instructions, conditions and the API call it by this name.",
    )
    description = models.CharField(
        max_length=MAX_LINE, blank=True, help_text="What it means. A model that may set it reads this."
    )
    type = models.CharField(
        max_length=20,
        default="text",
        choices=[
            ("text", "A short text"),
            ("number", "A number"),
            ("yes_no", "Yes or no"),
            ("choice", "One of a list of choices"),
        ],
        help_text="A value of another type is refused.",
    )
    choices = models.JSONField(default=list, blank=True, help_text="One on each line.")
    default = models.CharField(
        "starts as",
        max_length=MAX_LINE,
        blank=True,
        help_text="Its value until something sets it. May be blank.",
    )
    set_by = models.JSONField(
        "may be set by", default=list, help_text="Whatever is not ticked here can never change it."
    )

    class Meta(Part.Meta):
        constraints = [
            models.UniqueConstraint(
                "team",
                "name",
                name="one_field_per_name",
                violation_error_message="The team has a field of this name already.",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def as_data(self) -> dict[str, Any]:
        choices = self.choices if self.type == "choice" else []
        return self.values_of(context.ContextField.model_fields) | {"choices": choices}


class Agent(Part):
    team = models.ForeignKey(Team, models.CASCADE, related_name="agents")
    name = models.CharField(max_length=MAX_NAME, help_text="Customers see it above the agent's replies.")
    slug = models.CharField(
        max_length=MAX_SLUG,
        validators=[validate_slug],
        help_text="A short name in Latin letters. Other agents reach it by transfer_to_SLUG.",
    )
    instructions = models.TextField(
        max_length=MAX_TEXT,
        help_text=f"What the agent does and how, in plain words. Customers never see them. {_PLACEHOLDERS}",
    )
    tools = models.JSONField(default=list, blank=True, help_text="What the agent can do besides talk.")
    reply_language = models.CharField(
        max_length=8,
        blank=True,
        choices=[("", "The customer's"), *LANGUAGE_CHOICES],
        help_text="The agent is told to reply in it. To enforce that, add a guardrail rule on language.",
    )
    must_hand_off = models.BooleanField(
        default=False,
        help_text="For a stage of a pipeline: it does its part, hands on, and never writes to the customer.",
    )
    provider = models.ForeignKey(
        Provider, models.PROTECT, null=True, blank=True, help_text="Leave blank for the default provider."
    )
    model = models.CharField(
        max_length=MAX_NAME, blank=True, help_text="Leave blank for the provider's model."
    )
    temperature = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(2)],
        help_text="From 0, the same answer each time, to 2, very varied. Reasoning models may refuse it.",
    )
    top_p = models.FloatField(
        null=True, blank=True, help_text="Up to 1. Another way to limit variety: set this or the temperature."
    )
    max_tokens = models.PositiveIntegerField(
        "most tokens",
        null=True,
        blank=True,
        help_text="A cap on each answer, reasoning included. One that is cut off is not sent: be generous.",
    )
    reasoning_effort = models.CharField(
        max_length=10,
        blank=True,
        choices=[(effort, effort) for effort in ("none", "minimal", "low", "medium", "high")],
        help_text="Only for reasoning models. More is slower and dearer.",
    )
    output_schema = models.TextField(
        "fields",
        max_length=MAX_TEXT,
        blank=True,
        help_text=(
            "One on each line, such as “message (text, required): What to tell the customer” or "
            "“eta_days (whole number)”. Also: number, yes or no. For lists or choices, paste a JSON schema."
        ),
    )
    output_template = models.TextField(
        "wording",
        max_length=MAX_TEXT,
        blank=True,
        help_text=(
            "What the customer reads, such as: Expect it in {{ output.eta_days }} days. "
            "A line is left out if one of its fields has no value."
        ),
    )
    output_template_zh = models.TextField(
        "wording in Chinese", max_length=MAX_TEXT, blank=True, help_text="For customers who write Chinese."
    )

    class Meta(Part.Meta):
        constraints = [
            models.UniqueConstraint(
                "team",
                "slug",
                name="one_agent_per_slug",
                violation_error_message="Another agent of this team has this slug.",
            )
        ]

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
