from django.contrib.auth.models import User
from django.db import models
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models import Release
from support.conversations.models import Conversation

HAS_RAW_CALLS = models.Q(raw_calls__isnull=False)
MAX_REASON = 500


class _WithoutRawCalls(models.Manager["Turn"]):
    def get_queryset(self) -> models.QuerySet["Turn"]:
        return super().get_queryset().defer("raw_calls")


class Turn(models.Model):
    """The trace of one run of the agents: its model calls and rule checks. Kept even if the run was void."""

    class Outcome(models.TextChoices):
        ANSWERED = "answered", _("Answered")
        ESCALATED = "escalated", _("Escalated")
        FAILED = "failed", _("Failed")
        RESTARTED = "restarted", _("Restarted for a newer message")
        STOPPED = "stopped", _("Stopped before it could answer")
        SUGGESTED = "suggested", _("Drafted a reply for an operator")

    COMMITTED = (Outcome.ANSWERED, Outcome.ESCALATED, Outcome.FAILED)

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns")
    release = models.ForeignKey(Release, models.PROTECT, related_name="+", db_index=False)
    outcome = models.CharField(max_length=10, choices=Outcome)
    needs_review = models.BooleanField(default=False)
    started_at = models.DateTimeField()
    duration_ms = models.PositiveIntegerField()
    steps = models.JSONField()
    input_tokens = models.PositiveIntegerField()
    output_tokens = models.PositiveIntegerField()
    cost = models.FloatField()
    # It read the transcript up to the one `seq`, and answered the customer's messages after the other.
    read_through = models.PositiveIntegerField(default=0)
    answered_before = models.PositiveIntegerField(default=0)
    # JSON, as text so that the database need not parse it.
    raw_calls = models.TextField(null=True)  # noqa: DJ001

    objects = _WithoutRawCalls()

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["conversation"], name="turns_to_review", condition=models.Q(needs_review=True)
            ),
            models.Index(fields=["started_at"], name="turns_with_raw_calls", condition=HAS_RAW_CALLS),
        ]

    def __str__(self) -> str:
        return f"Turn {self.pk}"


class Verdict(models.Model):
    """What a reviewer thinks of a turn."""

    turn = models.OneToOneField(Turn, models.CASCADE, related_name="verdict")
    is_good = models.BooleanField()
    reason = models.CharField(max_length=MAX_REASON, blank=True)
    # The slug of the agent that it should have gone to.
    right_agent = models.CharField(max_length=50, blank=True)
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Verdict on turn {self.turn_id}"
