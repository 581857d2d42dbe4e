import uuid
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agents_app.definitions.models import Release, Team
from agents_app.definitions.specs import release_spec
from agents_app.runtime.context import current_values
from agents_app.runtime.values import Entry, Kind
from agents_app.spec.team import TeamSpec

from .markup import message_html

MAX_EXTERNAL_ID = 200
MAX_TAG = MAX_CHANNEL = 30


class Customer(models.Model):
    external_id = models.CharField(
        _("customer ID"),
        max_length=MAX_EXTERNAL_ID,
        unique=True,
        null=True,
        blank=True,
        help_text=_("The shop's own ID. An anonymous visitor has none, and so has no orders."),
    )
    name = models.CharField(pgettext_lazy("of a person", "name"), max_length=200, blank=True)
    email = models.EmailField(_("email address"), blank=True)
    context = models.JSONField(
        _("context"),
        default=dict,
        blank=True,
        help_text=_(
            "One on each line, such as: tier = premium. Each new conversation starts with those that are "
            "context fields of its team and that the shop may set."
        ),
    )
    created_at = models.DateTimeField(_("first seen"), auto_now_add=True)
    is_blocked = models.BooleanField(_("blocked"), default=False, db_default=False, editable=False)
    # A keyed hash of a guest's IP address.
    network = models.CharField(max_length=32, default="", db_default="", editable=False)
    network_blocked_until = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name, verbose_name_plural = _("customer"), _("customers")
        indexes = [
            models.Index(
                fields=["network"],
                name="blocked_networks",
                condition=models.Q(network_blocked_until__isnull=False),
            )
        ]

    def __str__(self) -> str:
        return self.name or self.email or self.external_id or _("Visitor %(number)s") % {"number": self.pk}


class Owner(models.TextChoices):
    """Who may speak for the company now."""

    AGENT = "agent", _("With agents")
    QUEUE = "queue", _("Waiting for a person")
    OPERATOR = "operator", _("With an operator")


class Priority(models.IntegerChoices):
    URGENT = 3, pgettext_lazy("priority", "Urgent")
    HIGH = 2, pgettext_lazy("priority", "High")
    NORMAL = 1, pgettext_lazy("priority", "Normal")
    LOW = 0, pgettext_lazy("priority", "Low")


class Proof(models.TextChoices):
    """How the shop vouched for the customer."""

    API = "api", _("The shop's server opened this chat for them.")
    TOKEN = "token", _("Signed in at the shop, which signed a token for them.")
    DEMO = "demo", _("Picked in the demo, with no proof.")


class Tag(models.Model):
    name = models.CharField(pgettext_lazy("of a tag", "name"), max_length=MAX_TAG, unique=True)

    class Meta:
        verbose_name, verbose_name_plural = _("tag"), _("tags")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


OPEN = models.Q(is_resolved=False, last_seq__gt=0)
QUEUED = models.Q(owner="queue")
UNANNOUNCED = models.Q(last_seq__gt=models.F("announced_through"))
QUEUE_ORDER = ("-priority", "waiting_since", "owner_since")

_RELEASE = models.Case(
    models.When(canary=models.F("team__canary_release"), then="canary"),
    default="team__live_release",
)
LIVE_RELEASE = {
    "release_id": _RELEASE,
    "digest": models.Subquery(Release.objects.filter(pk=models.OuterRef("release_id")).values("digest")),
}
"""Annotations: the release that is live for a conversation, which is its canary for as long as that runs."""


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="conversations")
    proof = models.CharField(max_length=10, choices=Proof, blank=True)
    team = models.ForeignKey(Team, models.PROTECT, related_name="+", verbose_name=_("team"))
    language = models.CharField(max_length=8, default="en")
    context = models.JSONField(default=dict)
    # For a conversation that a shop bridges: its name for the bridge, and the bridge's own ID for the thread.
    channel = models.CharField(max_length=MAX_CHANNEL, default="", db_default="")
    thread = models.CharField(max_length=MAX_EXTERNAL_ID, default="", db_default="")
    # The canary that it was chosen for when it was opened, which may have ended since.
    canary = models.ForeignKey(Release, models.PROTECT, null=True, related_name="+", db_index=False)

    owner = models.CharField(_("owner"), max_length=10, choices=Owner, default=Owner.AGENT)
    owner_since = models.DateTimeField(default=timezone.now)
    # The agent that answers, or that will after a hand-back. Blank stands for the entry agent.
    agent = models.CharField(max_length=50, blank=True)
    operator = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    is_resolved = models.BooleanField(_("resolved"), default=False)
    # Set while the customer waits for a person's reply.
    waiting_since = models.DateTimeField(null=True)
    # A rule has demanded a person, and no operator has handed back or resolved since.
    needs_a_person = models.BooleanField(default=False)
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.NORMAL)
    tags = models.ManyToManyField(Tag, related_name="conversations")
    rating = models.PositiveSmallIntegerField(null=True)

    contact_email = models.EmailField(blank=True)
    mail_due_at = models.DateTimeField(null=True)
    # While mail is due: how far the customer has read, or has been e-mailed.
    told_through = models.PositiveIntegerField(default=0)

    last_seq = models.PositiveIntegerField(default=0)
    last_customer_seq = models.PositiveIntegerField(default=0)
    answered_through = models.PositiveIntegerField(default=0)
    screened_through = models.PositiveIntegerField(default=0)
    # Webhooks are owed for the lines after this one, so a transaction records the debt with no query.
    announced_through = models.PositiveIntegerField(default=0, db_default=0)

    # Raising the epoch fences off the running turn: each of its writes checks it.
    epoch = models.PositiveIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    lost_leases = models.PositiveSmallIntegerField(default=0)
    # Follows from the fields above. It is stored so that the sweeper has a small index to read.
    turn_due = models.BooleanField(default=False)

    created_at = models.DateTimeField(_("started"), default=timezone.now)
    updated_at = models.DateTimeField(_("last activity"), default=timezone.now)

    class Meta:
        verbose_name, verbose_name_plural = _("conversation"), _("conversations")
        permissions = [
            ("open_conversation", "Can open a conversation for a customer"),
            ("operate_conversation", "Can take over and answer a conversation"),
            ("revise_message", "Can correct or redact a message"),
        ]
        indexes = [
            models.Index(fields=["updated_at"], name="conversations_due", condition=models.Q(turn_due=True)),
            models.Index(fields=["owner", "-updated_at"], name="conversations_by_owner", condition=OPEN),
            models.Index(fields=["-updated_at"], name="conversations_open", condition=OPEN),
            models.Index(fields=[*QUEUE_ORDER], name="conversations_queue", condition=QUEUED),
            models.Index(
                fields=["-updated_at"], name="conversations_resolved", condition=models.Q(is_resolved=True)
            ),
            models.Index(
                fields=["mail_due_at"],
                name="conversations_to_mail",
                condition=models.Q(mail_due_at__isnull=False),
            ),
            models.Index(fields=["-updated_at"], name="conversations_recent"),
            models.Index(fields=["updated_at"], name="conversations_to_announce", condition=UNANNOUNCED),
            models.Index(fields=["created_at", "id"], name="conversations_in_order"),
        ]
        constraints = [
            models.CheckConstraint(
                name="operator_set_when_owner",
                condition=models.Q(owner="operator", operator__isnull=False)
                | models.Q(owner__in=["agent", "queue"], operator__isnull=True),
            ),
            models.UniqueConstraint(
                fields=["customer", "channel", "thread"],
                name="one_conversation_a_thread",
                condition=~models.Q(thread=""),
            ),
        ]

    def __str__(self) -> str:
        return _("Conversation with %(customer)s") % {"customer": self.customer}

    @property
    def state(self) -> str:
        return str(_("Resolved")) if self.is_resolved else self.get_owner_display()

    def spec(self) -> TeamSpec:
        """The team as this conversation meets it now."""
        row: Any = Conversation.objects.filter(pk=self.pk).annotate(**LIVE_RELEASE)
        return release_spec(row.values_list("digest", flat=True).get())

    def current_context(self) -> dict[str, Any]:
        return current_values(self.spec(), self.context)


class Event(models.Model):
    """One numbered line of a transcript."""

    MESSAGE_KINDS = (Kind.CUSTOMER, Kind.AGENT, Kind.OPERATOR)
    WRITTEN_KINDS = (*MESSAGE_KINDS, Kind.NOTE)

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
        return self.kind in self.WRITTEN_KINDS

    @property
    def html(self) -> SafeString:
        return message_html(self.kind, self.text)
