from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.specs import published_spec

MAX_QUESTIONS = 6


class ChatSettings(models.Model):
    """One row."""

    name = models.CharField(
        _("name of the chat"),
        max_length=60,
        blank=True,
        help_text=_("Customers see it at the top. Leave it empty to show the team's name."),
    )
    name_zh = models.CharField(_("name in Chinese"), max_length=60, blank=True)
    colour = models.CharField(
        _("colour"),
        max_length=7,
        default="#4353d8",
        validators=[RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", _("Enter a colour such as #4353d8."))],
        help_text=_("Any colour will do: text and links are adjusted to stay readable."),
    )
    greeting = models.TextField(
        _("greeting"), max_length=500, blank=True, help_text=_("Leave it empty for the standard greeting.")
    )
    greeting_zh = models.TextField(_("greeting in Chinese"), max_length=500, blank=True)
    questions = models.TextField(
        _("suggested questions"),
        max_length=1000,
        blank=True,
        help_text=_("One on each line, up to six. A customer sends one with a click."),
    )
    questions_zh = models.TextField(_("suggested questions in Chinese"), max_length=1000, blank=True)
    allows_photos = models.BooleanField(_("customers may attach photos"), default=True)
    origins = models.TextField(
        _("allowed origins"),
        max_length=3000,  # They go into a header, and proxies limit its size.
        blank=True,
        help_text=_(
            "The sites that may show the widget, one on each line, such as https://shop.example.com. "
            "An address with www and one without are two sites."
        ),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("chat settings")
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return gettext("Chat settings")

    @classmethod
    def current(cls) -> "ChatSettings":
        return cls.objects.first() or cls(pk=1)

    def name_in(self, language: str, team_id: int) -> str:
        # Not from the team's row, which has the draft's name.
        return (language == "zh" and self.name_zh) or self.name or published_spec(team_id).name

    def greeting_in(self, language: str) -> str:
        own = self.greeting_zh if language == "zh" else self.greeting
        return own or gettext("Hello! Tell us what you need. You can ask for a person at any time.")

    def questions_in(self, language: str) -> list[str]:
        return (self.questions_zh if language == "zh" else self.questions).splitlines()
