import uuid
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.safestring import SafeString

from agents_app.definitions.models import Team
from agents_app.definitions.specs import published_spec
from agents_app.runtime.context import current_values
from agents_app.runtime.values import Entry, Kind

from .markup import message_html

MAX_EXTERNAL_ID = 200


class Customer(models.Model):
    external_id = models.CharField(
        "customer ID",
        max_length=MAX_EXTERNAL_ID,
        unique=True,
        null=True,
        blank=True,
        help_text="The shop's own ID. An anonymous visitor has none, and so has no orders.",
    )
    name = models.CharField(max_length=200, blank=True)
    email = models.EmailField(blank=True)
    context = models.JSONField(
        default=dict,
        blank=True,
        help_text=(
            "One on each line, such as: tier = premium. Each new conversation starts with those that are "
            "context fields of its team and that the shop may set."
        ),
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name or self.email or self.external_id or f"Visitor {self.pk}"


class Owner(models.TextChoices):
    """Who may speak for the company now."""

    AGENT = "agent", "With agents"
    QUEUE = "queue", "Waiting for a person"
    OPERATOR = "operator", "With an operator"


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="conversations")
    team = models.ForeignKey(Team, models.PROTECT, related_name="+")
    language = models.CharField(max_length=8, default="en")
    context = models.JSONField(default=dict)

    owner = models.CharField(max_length=10, choices=Owner, default=Owner.AGENT)
    # The agent that answers, or that will after a hand-back. Blank stands for the entry agent.
    agent = models.CharField(max_length=50, blank=True)
    operator = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    is_resolved = models.BooleanField("resolved", default=False)

    last_seq = models.PositiveIntegerField(default=0)
    last_customer_seq = models.PositiveIntegerField(default=0)
    answered_through = models.PositiveIntegerField(default=0)
    screened_through = models.PositiveIntegerField(default=0)

    # Raising the epoch fences off the running turn: each of its writes checks it.
    epoch = models.PositiveIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    lost_leases = models.PositiveSmallIntegerField(default=0)
    # Follows from the fields above. It is stored so that the sweeper has a small index to read.
    turn_due = models.BooleanField(default=False)

    created_at = models.DateTimeField("started", default=timezone.now)
    updated_at = models.DateTimeField("last activity", default=timezone.now)

    class Meta:
        permissions = [
            ("open_conversation", "Can open a conversation for a customer"),
            ("operate_conversation", "Can take over and answer a conversation"),
            ("revise_message", "Can correct or redact a message"),
        ]
        indexes = [
            models.Index(fields=["updated_at"], name="conversations_due", condition=models.Q(turn_due=True)),
            models.Index(fields=["is_resolved", "owner", "-updated_at"], name="conversations_inbox"),
            models.Index(fields=["-updated_at"], name="conversations_recent"),
        ]
        constraints = [
            models.CheckConstraint(
                name="operator_set_when_owner",
                condition=models.Q(owner="operator", operator__isnull=False)
                | models.Q(owner__in=["agent", "queue"], operator__isnull=True),
            )
        ]

    def __str__(self) -> str:
        return f"Conversation with {self.customer}"

    @property
    def state(self) -> str:
        return "Resolved" if self.is_resolved else self.get_owner_display()

    def current_context(self) -> dict[str, Any]:
        return current_values(published_spec(self.team_id), self.context)


class Event(models.Model):
    """One numbered line of a transcript."""

    MESSAGE_KINDS = (Kind.CUSTOMER, Kind.AGENT, Kind.OPERATOR)

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="events", db_index=False)
    seq = models.PositiveIntegerField()
    kind = models.CharField(max_length=20, choices=[(kind.value, kind.value) for kind in Kind])
    text = models.TextField(blank=True)
    author = models.CharField(max_length=150, blank=True)
    data = models.JSONField(default=dict)
    # Chosen by the sender, so that a repeated send is one message.
    client_id = models.UUIDField(null=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["seq"]
        default_permissions = ()
        indexes = [models.Index(fields=["at"], name="events_of_rules", condition=models.Q(kind="guardrail"))]
        constraints = [
            models.UniqueConstraint(fields=["conversation", "seq"], name="one_event_per_seq"),
            models.UniqueConstraint(
                fields=["conversation", "client_id"],
                name="one_event_per_send",
                condition=models.Q(client_id__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.seq}"

    def as_entry(self) -> Entry:
        return Entry(self.kind, self.text, self.author, self.data, self.seq, self.at)

    @property
    def is_message(self) -> bool:
        return self.kind in self.MESSAGE_KINDS

    @property
    def html(self) -> SafeString:
        return message_html(self.kind, self.text)
