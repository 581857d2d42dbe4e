from datetime import date, datetime, timedelta

from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

CONNECTED_FOR = timedelta(seconds=45)
"""How long after its last sign of life a console counts as open."""
MONDAY_TO_FRIDAY, EVERY_DAY = 7, 8
_UP_TO_A_MONTH = [MinValueValidator(1), MaxValueValidator(30 * 24 * 60)]


class DeskSettings(models.Model):
    """One row."""

    are_agents_paused = models.BooleanField(_("agents are paused"), default=False, editable=False)
    time_zone = models.CharField(_("time zone"), max_length=64, default="UTC")
    target_minutes = models.PositiveIntegerField(
        _("waiting-time target, in minutes"),
        default=5,
        validators=_UP_TO_A_MONTH,
        help_text=_("A conversation turns red once its customer has waited this long for a person."),
    )
    assigns = models.BooleanField(
        _("assign to the least busy operator"),
        default=False,
        help_text=_("Otherwise operators take conversations from Waiting themselves."),
    )
    max_assigned = models.PositiveSmallIntegerField(
        _("conversations at once"),
        default=5,
        validators=[MinValueValidator(1)],
        help_text=_("An operator who has this many is assigned no more."),
    )
    gone_minutes = models.PositiveIntegerField(
        _("an operator has gone after, in minutes"),
        default=5,
        validators=_UP_TO_A_MONTH,
        help_text=_("When their console has been closed this long, their conversations go back to Waiting."),
    )
    idle_minutes = models.PositiveIntegerField(
        _("resolve idle conversations after, in minutes"),
        default=120,
        null=True,
        blank=True,
        validators=_UP_TO_A_MONTH,
        help_text=_(
            "Never while the customer waits for a person or a refund. Leave it empty to keep all open."
        ),
    )
    emails_customers = models.BooleanField(
        _("e-mail customers who have left"),
        default=True,
        help_text=_(
            "They get an operator's reply or a refund's outcome that they have not seen in the chat."
        ),
    )
    chat_url = models.URLField(
        _("where customers find the chat"),
        blank=True,
        help_text=_("Those e-mails link to it. If you embed the widget, give a page that has it."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("desk settings")
        default_permissions = ("view", "change")
        permissions = [("pause_agents", "Can pause and resume the agents")]

    def __str__(self) -> str:
        return str(_("Desk settings"))

    @classmethod
    def current(cls) -> "DeskSettings":
        return cls.objects.first() or cls(pk=1)


class OpeningHours(models.Model):
    desk = models.ForeignKey(DeskSettings, models.CASCADE, related_name="hours")
    weekday = models.PositiveSmallIntegerField(
        _("day"), choices={**WEEKDAYS, MONDAY_TO_FRIDAY: _("Monday to Friday"), EVERY_DAY: _("Every day")}
    )
    opens = models.TimeField(_("opens"))
    closes = models.TimeField(
        _("closes"), help_text=_("A time that is no later than the opening is on the next day.")
    )

    class Meta:
        verbose_name, verbose_name_plural = _("opening period"), _("opening hours")
        ordering = ["weekday", "opens"]

    def __str__(self) -> str:
        return f"{self.get_weekday_display()} {self.opens:%H:%M}-{self.closes:%H:%M}"

    def is_on(self, day: date) -> bool:
        return self.weekday in (day.weekday(), EVERY_DAY) or (
            self.weekday == MONDAY_TO_FRIDAY and day.weekday() < 5
        )


class Holiday(models.Model):
    desk = models.ForeignKey(DeskSettings, models.CASCADE, related_name="holidays")
    first = models.DateField(_("first day"))
    last = models.DateField(_("last day"))

    class Meta:
        verbose_name, verbose_name_plural = _("holiday"), _("holidays")
        ordering = ["first"]
        constraints = [
            models.CheckConstraint(
                name="holiday_in_order",
                condition=models.Q(first__lte=models.F("last")),
                violation_error_message=_("The last day cannot come before the first."),
            )
        ]

    def __str__(self) -> str:
        return f"{self.first} … {self.last}"


class CannedReply(models.Model):
    shortcut = models.SlugField(
        _("shortcut"), unique=True, allow_unicode=True, help_text=_("Operators find it by typing / and this.")
    )
    text = models.TextField(
        _("text"),
        max_length=2000,
        help_text=_("{customer} stands for the customer's name, if it is known, and {operator} for yours."),
    )
    text_zh = models.TextField(
        _("text in Chinese"), max_length=2000, blank=True, help_text=_("For customers who write Chinese.")
    )

    class Meta:
        verbose_name, verbose_name_plural = _("canned reply"), _("canned replies")
        ordering = ["shortcut"]

    def __str__(self) -> str:
        return f"/{self.shortcut}"

    def filled(self, language: str, **names: str) -> str:
        text = (language == "zh" and self.text_zh) or self.text
        for placeholder, name in names.items():
            if not name:  # "Hello {customer}," becomes "Hello,".
                text = text.replace(f" {{{placeholder}}}", "")
            text = text.replace(f"{{{placeholder}}}", name)
        return text


class Presence(models.Model):
    """Whether someone is at the console."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="presence")
    is_away = models.BooleanField(default=False)
    seen_at = models.DateTimeField(default=timezone.now)
    assigned_at = models.DateTimeField(default=timezone.now)
    language = models.CharField(max_length=8, default="en")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Presence of {self.user_id}"

    @staticmethod
    def connected_since() -> datetime:
        return timezone.now() - CONNECTED_FOR
