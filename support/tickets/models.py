from datetime import timedelta

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.timesince import timesince

from support.conversations.models import Conversation


class Priority(models.TextChoices):
    """From least to most urgent."""

    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"
    URGENT = "urgent"


MOST_URGENT_FIRST = models.Case(
    *(models.When(priority=priority, then=rank) for rank, priority in enumerate(Priority))
).desc()


class Ticket(models.Model):
    """What agents left for staff to do in answer to one customer message."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="tickets", db_index=False)
    request_seq = models.PositiveIntegerField()
    # How far the transcript had got when the summary last grew, and so what it may quote.
    written_seq = models.PositiveIntegerField()
    summary = models.TextField()
    priority = models.CharField(max_length=10, choices=Priority)
    author = models.CharField("agent", max_length=150)
    created_at = models.DateTimeField("opened", auto_now_add=True)

    is_done = models.BooleanField("done", default=False)
    # These outlast a reopening, so that nobody repeats the part that was done.
    closed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    closed_at = models.DateTimeField(null=True)
    note = models.TextField(blank=True)

    class Meta:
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
        return f"Ticket {self.pk}"

    @property
    def age(self) -> str:
        if timezone.now() - self.created_at < timedelta(minutes=1):
            return "just now"
        return f"{timesince(self.created_at, depth=1)} ago"

    @property
    def status(self) -> str:
        return "done" if self.is_done else "open"
