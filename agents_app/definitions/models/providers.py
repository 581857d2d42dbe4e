from django.core.validators import MinValueValidator, URLValidator
from django.db import models

from agents_app.spec.base import MAX_NAME, MAX_SLUG, SLUG_RULE

from .parts import validate_slug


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

    name = models.CharField(
        max_length=MAX_SLUG, unique=True, validators=[validate_slug], help_text=f"{SLUG_RULE}."
    )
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
