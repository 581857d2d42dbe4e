"""What is derived from each conversation, so that lists and charts never read events or traces."""

import uuid

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from agents_app.definitions.models import Release, Team
from support.conversations.models import Conversation

from .fields import TokensField, WordsField

PERSON = "(person)"
"""A step of a route. No agent's slug can look like it."""


class Outcome(models.TextChoices):
    ONGOING = "ongoing", pgettext_lazy("outcome", "Ongoing with agents")
    AGENTS = "agents", pgettext_lazy("outcome", "Resolved by agents alone")
    WAITING = "waiting", pgettext_lazy("outcome", "Waiting for a person")
    PERSON = "person", pgettext_lazy("outcome", "Handled by a person")
    ABANDONED = "abandoned", pgettext_lazy("outcome", "Ended before a person came")


class Reason(models.TextChoices):
    """Why a conversation is suspect, gravest first."""

    LOW_RATING = "low_rating", pgettext_lazy("suspect", "Low rating")
    LOOP = "loop", pgettext_lazy("suspect", "Loop")
    FAILED_TURN = "failed_turn", pgettext_lazy("suspect", "Failed turn")
    EMPTY_TRANSFER = "empty_transfer", pgettext_lazy("suspect", "Promised transfer never came")
    GUARDRAIL = "guardrail", pgettext_lazy("suspect", "Guardrail hit")


UNREVIEWED = models.Q(reviewed_through__lt=models.F("review_due_seq"))
NEWEST_FIRST = ("-started_at", "-conversation_id")
SUSPECT_FIRST = ("-suspicion", *NEWEST_FIRST)


class Summary(models.Model):
    """One for each conversation that has a line. Only the `reviewed_` fields cannot be made again."""

    conversation = models.OneToOneField(
        Conversation, models.CASCADE, primary_key=True, related_name="summary"
    )
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    started_at = models.DateTimeField()
    day = models.DateField()  # Of the start, in UTC.
    outcome = models.CharField(max_length=10, choices=Outcome)
    # It was queued for a person, or taken over, at any time.
    needed_person = models.BooleanField()
    route = WordsField()
    # Those on the route, and those that were consulted.
    agents = WordsField()
    # That of the first turn. `releases` has the IDs of all.
    release = models.ForeignKey(Release, models.CASCADE, null=True, related_name="+", db_index=False)
    releases = WordsField()
    # The statuses of its refunds. One that is being paid counts as approved.
    refunds = WordsField()
    rating = models.PositiveSmallIntegerField(null=True)
    messages = models.PositiveIntegerField()
    guardrail_hits = models.PositiveIntegerField()
    first_reply_ms = models.PositiveBigIntegerField(null=True)

    # Those that were committed, and their time. Tokens and cost count void turns and suggestions too.
    turns = models.PositiveIntegerField()
    turn_ms = models.PositiveBigIntegerField()
    failed_turns = models.PositiveIntegerField()
    input_tokens = models.PositiveBigIntegerField()
    output_tokens = models.PositiveBigIntegerField()
    cost = models.FloatField()

    suspicion = models.PositiveSmallIntegerField()
    reasons = WordsField()
    # The last suspect line, or else the first line. A review counts once it has come this far.
    review_due_seq = models.PositiveIntegerField()
    reviewed_through = models.PositiveIntegerField(default=0)
    reviewed_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    reviewed_at = models.DateTimeField(null=True)

    # What it was made from. It is stale when any of these differs.
    last_seq = models.PositiveIntegerField()
    updated_at = models.DateTimeField()
    traces = models.PositiveIntegerField()
    last_trace = models.PositiveBigIntegerField()

    class Meta:
        default_permissions = ()
        permissions = [
            ("review_conversation", "Can review a conversation"),
            ("export_transcripts", "Can export transcripts"),
            ("view_dashboard", "Can view the dashboard"),
        ]
        indexes = [
            models.Index(fields=["-started_at", "-conversation"], name="summaries_newest"),
            models.Index(
                fields=["-suspicion", "-started_at", "-conversation"],
                name="summaries_to_review",
                condition=UNREVIEWED,
            ),
            models.Index(fields=["day"], name="summaries_by_day"),
        ]

    def __str__(self) -> str:
        return f"Summary of {self.pk}"

    @property
    def is_reviewed(self) -> bool:
        return self.reviewed_through >= self.review_due_seq

    @property
    def reasons_in_words(self) -> list[str]:
        return [str(Reason(reason).label) for reason in self.reasons]


class Part(models.Model):
    """It repeats its summary's team and day, so that a chart needs no join."""

    summary = models.ForeignKey(Summary, models.CASCADE, related_name="%(class)ss")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField(db_index=True)

    class Meta:
        abstract = True
        default_permissions = ()


class Hop(Part):
    """How often a conversation went from one step of its route to another."""

    source = models.CharField(max_length=50)
    target = models.CharField(max_length=50)
    times = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.source} → {self.target}"


class Usage(Part):
    """A conversation's calls by one agent to one model."""

    agent = models.TextField()  # Its name, which is all that a trace has.
    model = models.TextField()
    calls = models.PositiveIntegerField()
    input_tokens = models.PositiveBigIntegerField()
    output_tokens = models.PositiveBigIntegerField()
    cost = models.FloatField()

    def __str__(self) -> str:
        return f"{self.agent} on {self.model}"


class SearchText(models.Model):
    """All that a conversation can be found by. Apart from the summary, whose rows must stay narrow."""

    summary = models.OneToOneField(Summary, models.CASCADE, primary_key=True, related_name="search_text")
    # The customer's name, ID and address as they were read, to notice a change.
    customer = models.TextField()
    folded = models.TextField()
    tokens = TokensField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Text of {self.pk}"


class Export(models.Model):
    """How far a download has come. Neither its file nor its filter is stored."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        STOPPED = "stopped"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    asked_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    format = models.CharField(max_length=5)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    total = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    moved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Export {self.pk}"
