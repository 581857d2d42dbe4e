from django.contrib.auth.models import User
from django.db import models
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models import Release
from support.conversations.models import Conversation

HAS_RAW_CALLS = models.Q(raw_calls__isnull=False)
PENDING = models.Q(stage__gt=0)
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

    class Stage(models.IntegerChoices):
        """A mark on each row, since turns commit out of order and a cursor would pass over some."""

        DONE = 0
        TO_COUNT = 1
        TO_EXPORT = 2
        REFUSED = 3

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
    # Known before the row is stored, so logs and exported traces name the turn by it.
    key = models.UUIDField(null=True)
    # What budgets count: the above, and an estimate for each call that reported no usage.
    charged_tokens = models.PositiveIntegerField(default=0, db_default=0)
    charged_cost = models.FloatField(default=0, db_default=0)
    stage = models.PositiveSmallIntegerField(choices=Stage, default=Stage.DONE, db_default=Stage.DONE)

    objects = _WithoutRawCalls()

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["conversation"], name="turns_to_review", condition=models.Q(needs_review=True)
            ),
            models.Index(fields=["started_at"], name="turns_with_raw_calls", condition=HAS_RAW_CALLS),
            models.Index(fields=["conversation", "read_through", "charged_tokens"], name="turns_charged"),
            models.Index(fields=["stage", "id"], name="turns_pending", condition=PENDING),
        ]

    def __str__(self) -> str:
        return f"Turn {self.pk}"

    @classmethod
    def at_stage(cls, stage: int) -> models.QuerySet["Turn"]:
        # SQLite uses a partial index only for a query that repeats its condition.
        return cls.objects.filter(PENDING, stage=stage).order_by("pk")

    @classmethod
    def is_any_at(cls, stage: int) -> bool:
        # Not `exists`: with no order, statistics from a past backlog would have PostgreSQL read every turn.
        return cls.at_stage(stage).values("pk").first() is not None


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
