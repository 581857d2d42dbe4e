from django.contrib.auth.models import User
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from support.conversations.models import Conversation
from support.core.money import display_amount, plain_amount


class Approval(models.Model):
    """A request that waits for a person's decision. What it is about points here."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        APPROVED = "approved"
        REJECTED = "rejected"
        EXPIRED = "expired"
        WITHDRAWN = "withdrawn"

    kind = models.CharField(max_length=30)
    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="approvals")
    title = models.CharField(max_length=200)
    asked = models.PositiveBigIntegerField()
    # What is on the table: what was asked for, until an approver chooses another amount.
    amount = models.PositiveBigIntegerField()
    currency = models.CharField(max_length=3)
    reasons = models.JSONField(default=list)
    raised_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    # The first of two approvers. Their approval is of `amount`, and goes when that changes.
    first_approver = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # Their message to the customer, which waits for the second approval.
    first_message = models.TextField(blank=True)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    remind_at = models.DateTimeField()
    expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        permissions = [("decide_approval", "Can approve or reject a flagged request")]
        indexes = [models.Index(fields=["status", "created_at"], name="approvals_queue")]

    def __str__(self) -> str:
        return self.title

    @property
    def has_amount(self) -> bool:
        """One that is not about a sum of money has no currency, and amounts of zero."""
        return bool(self.currency)

    @property
    def amount_text(self) -> str:
        return display_amount(self.amount, self.currency) if self.has_amount else ""

    @property
    def asked_text(self) -> str:
        return display_amount(self.asked, self.currency) if self.has_amount else ""

    @property
    def plain_amount(self) -> str:
        return plain_amount(self.amount, self.currency) if self.has_amount else ""

    @property
    def approvers(self) -> list[User]:
        """Those whose approval stands."""
        if self.status not in (self.Status.WAITING, self.Status.APPROVED):
            return []
        return [user for user in (self.first_approver, self.decided_by) if user]


class ApproverLimit(models.Model):
    approver = models.ForeignKey(
        User,
        models.CASCADE,
        related_name="approver_limits",
        verbose_name=_("approver"),
        limit_choices_to=models.Q(groups__permissions__codename="decide_approval")
        | models.Q(user_permissions__codename="decide_approval")
        | models.Q(is_superuser=True),
        help_text=_(
            "Someone with no limits may approve any amount. "
            "Someone with limits may approve only in those currencies."
        ),
    )
    currency = models.CharField(_("currency"), max_length=3, help_text=_("Such as USD."))
    amount = models.PositiveBigIntegerField()

    class Meta:
        verbose_name = _("approver limit")
        verbose_name_plural = _("approver limits")
        constraints = [models.UniqueConstraint(fields=["approver", "currency"], name="one_limit_a_currency")]

    def __str__(self) -> str:
        return gettext("%(approver)s’s %(currency)s limit") % {
            "approver": self.approver,
            "currency": self.currency,
        }
