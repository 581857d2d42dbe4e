from django.db import models
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models import Release
from support.conversations.models import Conversation


class Turn(models.Model):
    """The trace of one run of the agents: its model calls and rule checks. Kept even if the run was void."""

    class Outcome(models.TextChoices):
        ANSWERED = "answered", _("Answered")
        ESCALATED = "escalated", _("Escalated")
        FAILED = "failed", _("Failed")
        RESTARTED = "restarted", _("Restarted for a newer message")
        STOPPED = "stopped", _("Stopped before it could answer")
        SUGGESTED = "suggested", _("Drafted a reply for an operator")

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

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["conversation"], name="turns_to_review", condition=models.Q(needs_review=True)
            )
        ]

    def __str__(self) -> str:
        return f"Turn {self.pk}"
