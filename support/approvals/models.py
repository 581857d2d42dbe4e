from django.contrib.auth.models import User
from django.db import models

from support.conversations.models import Conversation
from support.core.money import display_amount, plain_amount


class Approval(models.Model):
    """A request that waits for a person's decision. What it is about points here."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        APPROVED = "approved"
        REJECTED = "rejected"

    kind = models.CharField(max_length=30)
    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="approvals")
    title = models.CharField(max_length=200)
    amount = models.PositiveBigIntegerField()
    currency = models.CharField(max_length=3)
    reasons = models.JSONField(default=list)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()
        permissions = [("decide_approval", "Can approve or reject a flagged request")]
        indexes = [models.Index(fields=["status", "created_at"], name="approvals_queue")]

    def __str__(self) -> str:
        return self.title

    @property
    def amount_text(self) -> str:
        return display_amount(self.amount, self.currency)

    @property
    def plain_amount(self) -> str:
        return plain_amount(self.amount, self.currency)
