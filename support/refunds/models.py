import uuid

from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.rewording import reworded
from support.approvals.models import Approval
from support.conversations.models import Conversation
from support.core.money import display_amount
from support.orders.models import Order

MANUAL = "manual"
"""In place of a gateway: finance pays outside Switchboard, and records the outcome."""


def _unless_cancelled() -> list[str]:
    return [status for status in Order.Status.values if status != Order.Status.CANCELLED]


class RefundPolicy(models.Model):
    """What may be refunded without a person, in one currency. Amounts are in minor units."""

    currency = models.CharField(
        _("currency"),
        max_length=3,
        unique=True,
        help_text=_("Such as USD. In a currency with no policy, every refund is flagged."),
    )
    order_limit = models.PositiveBigIntegerField()
    customer_limit = models.PositiveBigIntegerField()
    daily_cap = models.PositiveBigIntegerField(null=True)
    return_days = models.PositiveSmallIntegerField(
        _("return window"),
        null=True,
        blank=True,
        default=30,
        validators=[MinValueValidator(1)],
        help_text=_("In days from delivery, or from the order if no delivery is known. Empty for no window."),
    )
    order_states = models.JSONField(default=_unless_cancelled, blank=True)
    two_approvers_above = models.PositiveBigIntegerField(null=True, blank=True)

    class Meta:
        verbose_name = _("refund policy")
        verbose_name_plural = _("refund policies")

    def __str__(self) -> str:
        return gettext("%(currency)s refund policy") % {"currency": self.currency}


class RefundSettings(models.Model):
    """One row, for all currencies."""

    is_paused = models.BooleanField(
        _("pause automatic refunds"),
        default=False,
        help_text=_(
            "Every new refund is flagged, and so are automatic ones that have not been sent yet. "
            "Those that people approve are still paid."
        ),
    )
    remind_after_hours = models.PositiveSmallIntegerField(
        _("remind after hours"),
        default=4,
        validators=[MinValueValidator(1)],
        help_text=_("Approvers are e-mailed about a request that has waited this long, and then daily."),
    )
    expire_after_days = models.PositiveSmallIntegerField(
        _("expire after days"),
        default=7,
        validators=[MinValueValidator(1), MaxValueValidator(365)],
        help_text=_("A request that nobody has decided by then is closed unpaid, and the customer is told."),
    )
    # When the backup that has been restored was made. No payout is sent until a person clears this.
    restored_from = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = _("refund settings")
        default_permissions = ("view", "change")
        permissions = [("pause_refunds", "Can pause and resume automatic refunds")]

    def __str__(self) -> str:
        return gettext("Refund settings")

    @classmethod
    def current(cls) -> "RefundSettings":
        return cls.objects.first() or cls(pk=1)


class Status(models.TextChoices):
    FLAGGED = "flagged", pgettext_lazy("refund", "Flagged")
    APPROVED = "approved", pgettext_lazy("refund", "Approved")
    PAYING = "paying", pgettext_lazy("refund", "Paying")
    PAID = "paid", pgettext_lazy("refund", "Paid")
    FAILED = "failed", pgettext_lazy("refund", "Failed")
    REJECTED = "rejected", pgettext_lazy("refund", "Rejected")
    EXPIRED = "expired", pgettext_lazy("refund", "Expired")
    WITHDRAWN = "withdrawn", pgettext_lazy("refund", "Withdrawn")


SENT = (Status.PAYING, Status.PAID)
UNFINISHED = (Status.FLAGGED, Status.APPROVED, Status.PAYING)
COUNTED = (Status.FLAGGED, Status.APPROVED, *SENT)
"""These lower what is left to refund on an order."""


class Refund(models.Model):
    """A row of the ledger. Its id is the idempotency key of its payout."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(
        Conversation, models.PROTECT, related_name="refunds", db_index=False, verbose_name=_("conversation")
    )
    order = models.ForeignKey(Order, models.PROTECT, related_name="refunds", verbose_name=_("order"))
    # The first message that the requesting turn answered: a turn that runs again finds the same row.
    request_seq = models.PositiveIntegerField(null=True)
    raised_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("raised by")
    )
    amount = models.PositiveBigIntegerField()
    currency = models.CharField(max_length=3)
    reason = models.TextField(_("reason"))
    status = models.CharField(_("status"), max_length=10, choices=Status)
    approval = models.OneToOneField(Approval, models.PROTECT, null=True, related_name="refund")
    created_at = models.DateTimeField(_("created at"), auto_now_add=True)
    moved_at = models.DateTimeField(_("status since"), default=timezone.now)

    gateway = models.CharField(_("gateway"), max_length=30, blank=True)
    # As it was sent: after an import has changed the order's, a look-up there would find nothing.
    payment_ref = models.CharField(_("payment reference"), max_length=200, blank=True)
    reference = models.CharField(_("payout reference"), max_length=200, blank=True)
    # By hand, that is when finance records it.
    sent_at = models.DateTimeField(null=True)
    # The order's `refunded` as this payout was sent. Only a later rise can be this payout.
    refunded_before = models.PositiveBigIntegerField(default=0)
    # When the payout task should next look at the row, and until when one that does so holds it.
    due_at = models.DateTimeField(null=True)
    lease_until = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    problem = models.TextField(blank=True)
    # From a payout's failure until someone tries again or closes the matter.
    needs_follow_up = models.BooleanField(default=False)
    # It was unfinished in a backup that has been restored, and so may have been paid since.
    is_restored = models.BooleanField(default=False, db_default=False)
    # Set by erasure, for as long as it counts against its customer's limit.
    erasure_mark = models.CharField(max_length=32, null=True)  # noqa: DJ001

    class Meta:
        verbose_name = _("refund")
        verbose_name_plural = _("refunds")
        default_permissions = ("view",)
        permissions = [
            ("raise_refund", "Can raise a refund by hand"),
            ("record_payout", "Can record a payout made outside Switchboard"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["conversation", "order", "request_seq"], name="one_refund_per_turn"
            ),
            models.CheckConstraint(condition=models.Q(amount__gt=0), name="refund_above_zero"),
        ]
        indexes = [
            models.Index(fields=["due_at"], name="refunds_due", condition=models.Q(due_at__isnull=False)),
            models.Index(fields=["status", "created_at"], name="refunds_by_status"),
            models.Index(fields=["created_at"], name="refunds_by_age"),
            models.Index(
                fields=["erasure_mark"],
                name="refunds_of_the_erased",
                condition=models.Q(erasure_mark__isnull=False),
            ),
            models.Index(
                fields=["moved_at"], name="refunds_to_follow_up", condition=models.Q(needs_follow_up=True)
            ),
        ]

    def __str__(self) -> str:
        return gettext("%(amount)s on %(order)s") % {"amount": self.amount_text, "order": self.order}

    @property
    def amount_text(self) -> str:
        return display_amount(self.amount, self.currency)

    @property
    def amount_on_the_table(self) -> int:
        """While a request waits, the ledger holds all that was asked for, whatever a first approver chose."""
        return self.approval.amount if self.status == Status.FLAGGED and self.approval else self.amount

    @property
    def is_to_pay(self) -> bool:
        return self.status == Status.PAYING and self.gateway == MANUAL

    @property
    def may_be_paid_already(self) -> bool:
        return self.is_to_pay and self.order.refunded > self.refunded_before

    @property
    def status_text(self) -> str:
        return gettext("To pay") if self.is_to_pay else self.get_status_display()


class Reconciliation(models.Model):
    """One row: the latest comparison of the ledger with the gateway's books, and when the next is due."""

    # While one runs, this is its lease.
    due_at = models.DateTimeField(default=timezone.now)
    is_running = models.BooleanField(default=False)
    progress = models.PositiveIntegerField(default=0)
    problem = models.TextField(blank=True)
    # Of the last one that finished.
    finished_at = models.DateTimeField(null=True)
    compared = models.PositiveIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "Reconciliation"

    @property
    def is_under_way(self) -> bool:
        return self.is_running or self.due_at <= timezone.now()


class Difference(models.Model):
    """What the latest comparison found. It goes once a comparison no longer does."""

    order = models.ForeignKey(Order, models.CASCADE, null=True, related_name="differences")
    refund = models.ForeignKey(Refund, models.CASCADE, null=True, related_name="+")
    text = models.TextField()
    # Some cannot be mended, only known about.
    is_noted = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.text

    @property
    def wording(self) -> str:
        """In the reader's language. A list of receipts is one value, so its "and" is put right here."""
        return reworded(self.text).replace(") and ", ")" + gettext(" and "))


class SandboxPayout(models.Model):
    """The sandbox gateway's own books, kept apart from the ledger as a real gateway's are."""

    key = models.UUIDField(unique=True)
    amount = models.PositiveBigIntegerField()
    currency = models.CharField(max_length=3)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"sandbox-{self.pk}"
