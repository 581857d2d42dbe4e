from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import get_language, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models.parts import validate_slug
from agents_app.definitions.secrets import SecretField
from agents_app.spec.base import MAX_NAME, MAX_SLUG
from support.approvals.models import Approval
from support.conversations.models import Conversation

from .templates import titled

DEFAULT_TIMEOUT, MAX_TIMEOUT = 10, 30
USUAL_IDENTIFIERS = ("order_id", "item_id", "product_id", "variant_id", "tracking_number")


class HttpTool(models.Model):
    """A call to the company's own systems. Teams and releases name it, and hold nothing of it."""

    class Effect(models.TextChoices):
        BY_METHOD = "by_method", _("Yes, unless the method is GET")
        CHANGES = "changes", _("Yes")
        READS = "reads", _("No, it only looks something up")

    name = models.CharField(
        _("name"),
        max_length=MAX_SLUG,
        unique=True,
        validators=[validate_slug],
        help_text=_("What the model calls it, such as cancel_order. It cannot be changed later."),
    )
    description = models.TextField(
        _("description"), max_length=1000, help_text=_("Tells the model what it does, and when to use it.")
    )
    is_enabled = models.BooleanField(
        pgettext_lazy("tool", "switched on"),
        default=True,
        help_text=_("While it is off, agents are told that it is unavailable, and no change is sent."),
    )
    method = models.CharField(
        _("method"),
        max_length=6,
        choices=[(name, name) for name in ("GET", "POST", "PUT", "PATCH", "DELETE")],
        default="GET",
    )
    url = models.CharField(
        _("URL"),
        max_length=1000,
        help_text=_(
            "Such as https://shop.example.com/customers/{customer.id}/orders/{order_id}. The desk fills in "
            "{customer.id}, {customer.email} and {conversation.id}. Other names are arguments."
        ),
    )
    arguments = models.TextField(
        _("arguments"),
        blank=True,
        help_text=_(
            "A JSON schema, or one on each line: order_id (text, required): The order's number. Those that "
            "the URL does not name go in the query for GET and DELETE, and otherwise in a JSON body."
        ),
    )
    body = models.TextField(
        pgettext_lazy("of a request", "body"),
        max_length=4000,
        blank=True,
        help_text=_(
            'Only if the body needs another shape: {"user": "{customer.id}", "lines": "{item_ids}"}. '
            "A string that is just a placeholder becomes its value."
        ),
    )
    headers = models.JSONField(
        _("headers"),
        default=dict,
        blank=True,
        help_text=_("One on each line, such as X-User: {customer.id}. Editors and approvers can read these."),
    )
    encrypted_headers = SecretField(blank=True, editable=False)
    for_visitors = models.BooleanField(
        _("also for visitors who are not signed in"),
        default=False,
        help_text=_("Tick it only for what anyone may see or do, such as a search of the catalogue."),
    )
    timeout = models.FloatField(
        _("timeout"),
        default=DEFAULT_TIMEOUT,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_TIMEOUT)],
        help_text=_("Seconds for the whole call."),
    )
    keep = models.CharField(
        _("part to keep"),
        max_length=500,
        blank=True,
        help_text=_(
            "A JMESPath expression, such as order.{status: status, eta: shipping.eta}. "
            "Leave blank to give the model the whole reply."
        ),
    )
    identifiers = models.CharField(
        _("keys that hold IDs"),
        max_length=500,
        blank=True,
        default=", ".join(USUAL_IDENTIFIERS),
        help_text=_("A long ID can look like a card number. Those under these keys are not masked."),
    )
    sample = models.TextField(
        _("example reply"),
        max_length=20_000,
        blank=True,
        help_text=_("Test cases never call the shop. A look-up gets this reply there."),
    )
    effect = models.CharField(_("changes something"), max_length=10, choices=Effect, default=Effect.BY_METHOD)
    needs_approval = models.BooleanField(
        _("needs approval"), default=True, help_text=_("Each change waits for an approver in the console.")
    )
    is_idempotent = models.BooleanField(
        _("safe to send again"),
        default=False,
        help_text=_(
            "Tick it if the shop acts only once on each Idempotency-Key. A change that got no clear answer "
            "is then sent again. Otherwise a person decides."
        ),
    )
    title = models.CharField(
        _("title"),
        max_length=MAX_NAME,
        blank=True,
        help_text=_("What customers and approvers read, such as: Cancel order {order_id}"),
    )
    title_zh = models.CharField(_("title in Chinese"), max_length=MAX_NAME, blank=True)

    class Meta:
        ordering = ["name"]
        verbose_name, verbose_name_plural = _("HTTP tool"), _("HTTP tools")

    def __str__(self) -> str:
        return self.name

    @property
    def changes_something(self) -> bool:
        by_method = self.effect == self.Effect.BY_METHOD
        return self.method != "GET" if by_method else self.effect == self.Effect.CHANGES


class Status(models.TextChoices):
    WAITING = "waiting", pgettext_lazy("change", "Waiting")
    APPROVED = "approved", pgettext_lazy("change", "Approved")
    SENDING = "sending", pgettext_lazy("change", "Sending")
    HELD = "held", pgettext_lazy("change", "Not sent")
    UNKNOWN = "unknown", pgettext_lazy("change", "Outcome unknown")
    DONE = "done", pgettext_lazy("change", "Done")
    FAILED = "failed", pgettext_lazy("change", "Failed")
    REJECTED = "rejected", pgettext_lazy("change", "Rejected")
    EXPIRED = "expired", pgettext_lazy("change", "Expired")
    WITHDRAWN = "withdrawn", pgettext_lazy("change", "Withdrawn")


class Change(models.Model):
    """One call of a tool that changes something. It is written only under its conversation's lock."""

    UNDER_WAY = (Status.APPROVED, Status.SENDING)
    NEEDS_A_PERSON = (Status.HELD, Status.UNKNOWN)
    UNFINISHED = (Status.WAITING, *UNDER_WAY, *NEEDS_A_PERSON)

    # The idempotency key. It follows from the call, so a turn that runs again finds the same row.
    id = models.UUIDField(primary_key=True, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="changes")
    request_seq = models.PositiveIntegerField()
    epoch = models.PositiveIntegerField()
    tool = models.CharField(max_length=MAX_SLUG)
    # As the tool had them, with their placeholders.
    title = models.CharField(max_length=MAX_NAME)
    title_zh = models.CharField(max_length=MAX_NAME, blank=True)
    arguments = models.JSONField()
    # All that is sent but the secret headers. No later edit of the tool alters it. Empty once redacted.
    request = models.JSONField()
    approval = models.OneToOneField(Approval, models.CASCADE, null=True, related_name="change")
    status = models.CharField(max_length=10, choices=Status)
    attempts = models.PositiveSmallIntegerField(default=0)
    # An attempt has left, and nothing says that the shop did not act on it.
    may_have_acted = models.BooleanField(default=False)
    # While an attempt runs, the end of its lease.
    due_at = models.DateTimeField(null=True)
    problem = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    settled_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    moved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["status", "created_at"], name="changes_by_status"),
            models.Index(fields=["created_at"], name="changes_recent"),
            models.Index(fields=["due_at"], name="changes_due", condition=models.Q(due_at__isnull=False)),
        ]

    def __str__(self) -> str:
        return self.title_in(get_language() or "")

    def title_in(self, language: str) -> str:
        return titled(
            self.title_zh if language.startswith("zh") and self.title_zh else self.title, self.arguments
        )
