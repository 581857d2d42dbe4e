"""The draft that staff edit, and the releases that customers talk to."""

from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator, RegexValidator, URLValidator
from django.db import models
from pydantic import ValidationError as SpecError

from agents_app.spec.team import MAX_NAME, MAX_SLUG, MAX_TEXT, SLUG_PATTERN, SLUG_RULE, RuleSpec
from agents_app.spec.validation import explain

validate_slug = RegexValidator(SLUG_PATTERN, SLUG_RULE)


class BaseUrlValidator(URLValidator):
    """Also takes a host without dots, as a Compose service has."""

    regex = r"^https?://[^\s/@]+(/\S*)?(?<!/completions)(?<!/responses)\Z"
    schemes = ["http", "https"]
    message = "Enter an address such as http://localhost:11434/v1, without /chat/completions."


class Provider(models.Model):
    class Style(models.TextChoices):
        RESPONSES = "responses", "Responses (OpenAI)"
        CHAT_COMPLETIONS = "chat_completions", "Chat Completions (Ollama, vLLM, DeepSeek and others)"

    ENVIRONMENT = "environment"

    name = models.CharField(max_length=MAX_SLUG, unique=True, validators=[validate_slug])
    is_default = models.BooleanField(
        "default", default=False, help_text="Used by agents that name no provider. Otherwise the oldest is."
    )
    style = models.CharField("API style", max_length=20, choices=Style, default=Style.CHAT_COMPLETIONS)
    base_url = models.CharField(
        "base URL",
        max_length=300,
        blank=True,
        validators=[BaseUrlValidator()],
        help_text="Leave blank for OpenAI. For Ollama: http://localhost:11434/v1",
    )
    encrypted_key = models.TextField(blank=True, editable=False)
    model = models.CharField(max_length=MAX_NAME, help_text="Used by agents that name no model.")
    timeout = models.FloatField(
        default=30,
        validators=[MinValueValidator(1)],
        help_text="Seconds of silence before a call is given up.",
    )
    input_price = models.DecimalField(
        max_digits=10,
        decimal_places=4,
        default=0,
        validators=[MinValueValidator(0)],
        help_text="Per million tokens.",
    )
    output_price = models.DecimalField(
        max_digits=10,
        decimal_places=4,
        default=0,
        validators=[MinValueValidator(0)],
        help_text="Per million tokens.",
    )
    fallback = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        help_text="Tried, with its own model, when this one fails.",
    )

    class Meta:
        ordering = ["-is_default", "pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def from_environment(self) -> bool:
        return self.name == self.ENVIRONMENT


class Team(models.Model):
    name = models.CharField(max_length=MAX_NAME, help_text="Customers see it at the top of the chat.")
    slug = models.CharField(max_length=MAX_SLUG, unique=True, validators=[validate_slug])
    entry_agent = models.ForeignKey(
        "Agent",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="Answers the first message of every conversation.",
    )
    instructions = models.TextField(
        max_length=MAX_TEXT, blank=True, help_text="Every agent of the team reads these before its own."
    )
    live_release = models.ForeignKey("Release", models.PROTECT, null=True, editable=False, related_name="+")

    class Meta:
        permissions = [("publish_team", "Can publish a team")]

    def __str__(self) -> str:
        return self.name


class Agent(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="agents")
    name = models.CharField(max_length=MAX_NAME, help_text="Customers see it above the agent's replies.")
    slug = models.CharField(
        max_length=MAX_SLUG,
        validators=[validate_slug],
        help_text="Other agents reach it by transfer_to_SLUG.",
    )
    instructions = models.TextField(
        max_length=MAX_TEXT,
        help_text="What the agent does and how, in plain words. Customers never see them.",
    )
    tools = models.JSONField(default=list, blank=True)
    provider = models.ForeignKey(
        Provider, models.PROTECT, null=True, blank=True, help_text="Leave blank for the default provider."
    )
    model = models.CharField(
        max_length=MAX_NAME, blank=True, help_text="Leave blank for the provider's model."
    )

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("team", "slug", name="one_agent_per_slug")]

    def __str__(self) -> str:
        return self.name


class Handoff(models.Model):
    source = models.ForeignKey(Agent, models.CASCADE, related_name="handoffs", verbose_name="from")
    target = models.ForeignKey(Agent, models.CASCADE, related_name="+", verbose_name="to")
    description = models.TextField(
        max_length=MAX_TEXT, help_text="When to hand off. The model chooses between handoffs by these words."
    )

    class Meta:
        ordering = ["pk"]
        unique_together = [("source", "target")]

    def __str__(self) -> str:
        return f"{self.source} → {self.target}"

    def clean(self) -> None:
        source, target = getattr(self, "source", None), getattr(self, "target", None)
        if source and target and (source == target or source.team_id != target.team_id):
            raise ValidationError({"target": "Choose another agent of the same team."})

    @property
    def team(self) -> Team:
        return self.source.team


class Rule(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="rules")
    agent = models.ForeignKey(
        Agent, models.CASCADE, null=True, blank=True, help_text="Leave blank for the whole team."
    )
    name = models.CharField(max_length=MAX_NAME)
    stage = models.CharField(
        "checks",
        max_length=20,
        default="input",
        choices=[("input", "Customers' messages"), ("output", "Agents' replies")],
    )
    kind = models.CharField(
        max_length=20,
        default="keywords",
        choices=[("keywords", "Keywords"), ("pattern", "Patterns (RE2)")],
        help_text="Both ignore case and character width. A pattern on replies turns streaming off.",
    )
    terms = models.TextField(
        help_text="One keyword, phrase or pattern on each line. Commas do not separate them."
    )
    action = models.CharField(
        max_length=20,
        default="block",
        choices=[("block", "Block, with a set reply"), ("escalate", "Block, and pass to a person")],
    )
    reply = models.TextField(max_length=MAX_TEXT, blank=True)
    reply_zh = models.TextField("reply in Chinese", max_length=MAX_TEXT, blank=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = "guardrail rule"

    def __str__(self) -> str:
        return self.name

    def as_data(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in RuleSpec.model_fields}
        return fields | {"terms": [line for line in self.terms.split("\n") if line.strip()]}

    def clean(self) -> None:
        if self.agent and self.agent.team_id != self.team_id:
            raise ValidationError({"agent": "Choose an agent of the same team."})
        if self.name and self.terms:
            try:
                RuleSpec.model_validate(self.as_data())
            except SpecError as error:
                raise ValidationError(explain(error, self.as_data())) from None


class Release(models.Model):
    """An immutable snapshot of a team. It names providers, and holds none of their secrets."""

    team = models.ForeignKey(Team, models.PROTECT, related_name="releases")
    number = models.PositiveIntegerField()
    snapshot = models.JSONField()
    digest = models.CharField(max_length=64)
    published_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    published_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("team", "number", name="one_release_per_number")]

    def __str__(self) -> str:
        return f"Release {self.number}"
