import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agents_app.definitions.secrets import SecretField
from support.approvals.models import Approval
from support.conversations.models import Event


class Endpoint(models.Model):
    class Format(models.TextChoices):
        STANDARD = "standard", _("Signed JSON, for your own systems")
        SLACK = "slack", _("A notice in Slack, or a chat like it")

    name = models.CharField(_("name"), max_length=100, unique=True)
    format = models.CharField(_("format"), max_length=10, choices=Format, default=Format.STANDARD)
    # Slack's address is itself the secret, so only its origin is kept here.
    url = models.CharField(pgettext_lazy("webhook", "address"), max_length=2000)
    # What it is signed with, or Slack's whole address.
    secret = SecretField(editable=False)
    # After a rotation it signs too, until the receiver has had time to change over.
    previous_secret = SecretField(editable=False, blank=True)
    previous_until = models.DateTimeField(null=True, editable=False)
    events = models.JSONField(pgettext_lazy("webhook", "events"), default=list)
    language = models.CharField(
        _("language of notices"), max_length=10, choices=settings.LANGUAGES, default="en"
    )
    is_paused = models.BooleanField(
        pgettext_lazy("webhook", "paused"),
        default=False,
        help_text=_("Deliveries wait, and are sent when you resume."),
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    failing_since = models.DateTimeField(null=True, editable=False)
    # One worker at a time sends to it, which keeps the order, and keeps a slow one from taking more workers.
    lease_until = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = pgettext_lazy("webhook", "endpoint")
        verbose_name_plural = pgettext_lazy("webhook", "endpoints")

    def __str__(self) -> str:
        return self.name

    @property
    def is_signed(self) -> bool:
        return self.format == self.Format.STANDARD

    @property
    def is_overlapping(self) -> bool:
        return self.previous_until is not None and self.previous_until > timezone.now()


class Delivery(models.Model):
    """One event for one endpoint. It points at its subject and copies no text, so redaction reaches it."""

    class State(models.TextChoices):
        PENDING = "pending", pgettext_lazy("webhook", "Waiting")
        DELIVERED = "delivered", pgettext_lazy("webhook", "Delivered")
        FAILED = "failed", pgettext_lazy("webhook", "Given up")

    endpoint = models.ForeignKey(
        Endpoint, models.CASCADE, related_name="deliveries", verbose_name=pgettext_lazy("webhook", "endpoint")
    )
    topic = models.CharField(pgettext_lazy("webhook", "event"), max_length=40)
    event = models.ForeignKey(Event, models.CASCADE, null=True, related_name="+")
    approval = models.ForeignKey(Approval, models.CASCADE, null=True, related_name="+")
    # Its `webhook-id`. A restored backup would use a number twice.
    key = models.UUIDField(default=uuid.uuid4, editable=False)
    state = models.CharField(_("status"), max_length=10, choices=State, default=State.PENDING)
    due_at = models.DateTimeField(null=True, default=timezone.now)
    # Since it was made or last resent.
    failures = models.PositiveSmallIntegerField(default=0)
    # The latest ones, each as the fields of `sending.Attempt`.
    attempts = models.JSONField(default=list)
    created_at = models.DateTimeField(_("created at"), default=timezone.now, db_index=True)

    class Meta:
        verbose_name = pgettext_lazy("webhook", "delivery")
        verbose_name_plural = pgettext_lazy("webhook", "deliveries")
        default_permissions = ("view",)
        indexes = [
            models.Index(
                fields=["endpoint", "due_at"], name="deliveries_due", condition=models.Q(due_at__isnull=False)
            )
        ]

    def __str__(self) -> str:
        return f"msg_{self.key.hex}"


class AnnouncedApproval(models.Model):
    """An approval has no numbered lines of its own, so this is how far endpoints have been told of it."""

    approval = models.OneToOneField(Approval, models.CASCADE, primary_key=True, related_name="announced")
    is_closed = models.BooleanField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.pk)
