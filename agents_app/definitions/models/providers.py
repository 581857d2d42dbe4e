from django.core.validators import MinValueValidator, URLValidator
from django.db import models
from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agents_app.spec.base import MAX_NAME, MAX_SLUG, SLUG_RULE
from agents_app.wording import with_full_stop

from ..secrets import SecretField
from .parts import validate_slug


class BaseUrlValidator(URLValidator):
    """Also takes a host without dots, as a Compose service has."""

    regex = r"^https?://[^\s/@]+(/\S*)?(?<!/completions)(?<!/responses)\Z"
    schemes = ["http", "https"]
    message = _("Enter an address such as http://localhost:11434/v1, without /chat/completions.")


class Provider(models.Model):
    class Style(models.TextChoices):
        RESPONSES = "responses", _("Responses (OpenAI)")
        CHAT_COMPLETIONS = "chat_completions", _("Chat Completions (Ollama, vLLM, DeepSeek and others)")

    ENVIRONMENT = "environment"

    name = models.CharField(
        _("name"),
        max_length=MAX_SLUG,
        unique=True,
        validators=[validate_slug],
        help_text=lazy(with_full_stop, str)(_(SLUG_RULE)),
    )
    is_default = models.BooleanField(
        pgettext_lazy("provider", "default"),
        default=False,
        help_text=_("Used by agents that name no provider. Otherwise the oldest is."),
    )
    style = models.CharField(_("API style"), max_length=20, choices=Style, default=Style.CHAT_COMPLETIONS)
    base_url = models.CharField(
        _("base URL"),
        max_length=300,
        blank=True,
        validators=[BaseUrlValidator()],
        help_text=_("Leave blank for OpenAI. For Ollama: http://localhost:11434/v1"),
    )
    encrypted_key = SecretField(blank=True, editable=False)
    model = models.CharField(
        _("model"), max_length=MAX_NAME, help_text=_("Used by agents that name no model.")
    )
    timeout = models.FloatField(
        _("timeout"),
        default=30,
        validators=[MinValueValidator(1)],
        help_text=_("Seconds of silence before a call is given up."),
    )
    input_price = models.DecimalField(
        _("input price"),
        max_digits=10,
        decimal_places=4,
        default=0,
        validators=[MinValueValidator(0)],
        help_text=_("Per million tokens."),
    )
    output_price = models.DecimalField(
        _("output price"),
        max_digits=10,
        decimal_places=4,
        default=0,
        validators=[MinValueValidator(0)],
        help_text=_("Per million tokens."),
    )
    fallback = models.ForeignKey(
        "self",
        models.SET_NULL,
        verbose_name=pgettext_lazy("provider", "fallback"),
        null=True,
        blank=True,
        help_text=_("Tried, with its own model, when this one fails."),
    )

    class Meta:
        ordering = ["-is_default", "pk"]
        verbose_name = _("provider")
        verbose_name_plural = _("providers")

    def __str__(self) -> str:
        return self.name

    @property
    def from_environment(self) -> bool:
        return self.name == self.ENVIRONMENT
