import uuid

from django.db import models

from support.approvals.models import Approval
from support.conversations.models import Conversation
from support.core.money import display_amount
from support.orders.models import Order


class RefundPolicy(models.Model):
    currency = models.CharField(
        max_length=3,
        unique=True,
        help_text="Such as USD. In a currency with no policy, every refund is flagged.",
    )
    automatic_limit = models.PositiveBigIntegerField()

    class Meta:
        verbose_name_plural = "refund policies"

    def __str__(self) -> str:
        return f"{self.currency} refund policy"


class Status(models.TextChoices):
    FLAGGED = "flagged"
    APPROVED = "approved"
    PAYING = "paying"
    PAID = "paid"
    FAILED = "failed"
    REJECTED = "rejected"


COUNTED = (Status.FLAGGED, Status.APPROVED, Status.PAYING, Status.PAID)
"""These lower what is left to refund on an order."""


class Refund(models.Model):
    """A row of the ledger. Its id is the idempotency key of its payout."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="refunds", db_index=False)
    order = models.ForeignKey(Order, models.PROTECT, related_name="refunds")
    # The first message that the requesting turn answered: a turn that runs again finds the same row.
    request_seq = models.PositiveIntegerField()
    amount = models.PositiveBigIntegerField()
    currency = models.CharField(max_length=3)
    reason = models.TextField()
    status = models.CharField(max_length=10, choices=Status)
    approval = models.OneToOneField(Approval, models.PROTECT, null=True, related_name="refund")
    gateway = models.CharField(max_length=30, blank=True)
    reference = models.CharField(max_length=200, blank=True)
    # When the payout task should next look at the row. While one works on it, this is its lease.
    due_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ("view",)
        permissions = [("record_payout", "Can record a payout made outside Switchboard")]
        constraints = [
            models.UniqueConstraint(
                fields=["conversation", "order", "request_seq"], name="one_refund_per_turn"
            ),
            models.CheckConstraint(condition=models.Q(amount__gt=0), name="refund_above_zero"),
        ]
        indexes = [
            models.Index(fields=["due_at"], name="refunds_due", condition=models.Q(due_at__isnull=False)),
            models.Index(fields=["status", "created_at"], name="refunds_by_status"),
        ]

    def __str__(self) -> str:
        return f"{self.amount_text} on {self.order}"

    @property
    def amount_text(self) -> str:
        return display_amount(self.amount, self.currency)

    @property
    def status_text(self) -> str:
        waits_for_finance = self.status == Status.PAYING and self.gateway == "manual"
        return "To pay" if waits_for_finance else self.get_status_display()


class SandboxPayout(models.Model):
    """The sandbox gateway's own books, kept apart from the ledger as a real gateway's are."""

    key = models.UUIDField(unique=True)
    amount = models.PositiveBigIntegerField()
    currency = models.CharField(max_length=3)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"sandbox-{self.pk}"
