from datetime import timedelta

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from support.conversations.models import Conversation


class Priority(models.TextChoices):
    """From least to most urgent."""

    LOW = "low", pgettext_lazy("priority", "Low")
    NORMAL = "normal", pgettext_lazy("priority", "Normal")
    HIGH = "high", pgettext_lazy("priority", "High")
    URGENT = "urgent", pgettext_lazy("priority", "Urgent")


MOST_URGENT_FIRST = models.Case(
    *(models.When(priority=priority, then=rank) for rank, priority in enumerate(Priority))
).desc()


class Ticket(models.Model):
    """What agents left for staff to do in answer to one customer message."""

    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="tickets", db_index=False, verbose_name=_("conversation")
    )
    request_seq = models.PositiveIntegerField()
    # How far the transcript had got when the summary last grew, and so what it may quote.
    written_seq = models.PositiveIntegerField()
    summary = models.TextField(_("summary"))
    priority = models.CharField(_("priority"), max_length=10, choices=Priority)
    author = models.CharField(_("agent"), max_length=150)
    created_at = models.DateTimeField(pgettext_lazy("ticket", "opened"), auto_now_add=True)

    is_done = models.BooleanField(pgettext_lazy("ticket", "done"), default=False)
    # These outlast a reopening, so that nobody repeats the part that was done.
    closed_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("closed by")
    )
    closed_at = models.DateTimeField(_("closed at"), null=True)
    note = models.TextField(_("note"), blank=True)

    class Meta:
        verbose_name = _("ticket")
        verbose_name_plural = _("tickets")
        default_permissions = ("view",)
        permissions = [("close_ticket", "Can mark a ticket as done, or reopen it")]
        indexes = [
            models.Index(fields=["created_at"], name="tickets_open", condition=models.Q(is_done=False)),
            models.Index(fields=["-closed_at"], name="tickets_done", condition=models.Q(is_done=True)),
        ]
        constraints = [
            models.UniqueConstraint(fields=["conversation", "request_seq"], name="one_ticket_per_turn")
        ]

    def __str__(self) -> str:
        return gettext("Ticket %(number)s") % {"number": self.pk}

    @property
    def age(self) -> str:
        if timezone.now() - self.created_at < timedelta(minutes=1):
            return gettext("just now")
        return gettext("%(time)s ago") % {"time": timesince(self.created_at, depth=1)}

    @property
    def status(self) -> str:
        return "done" if self.is_done else "open"
