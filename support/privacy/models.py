from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _


def _period(label: Any, help_text: Any) -> "models.PositiveIntegerField[int | None, int | None]":
    validators = [MinValueValidator(1), MaxValueValidator(36_500)]
    return models.PositiveIntegerField(
        label, null=True, blank=True, validators=validators, help_text=help_text
    )


class Retention(models.Model):
    """One row. Without a period, everything is kept."""

    conversation_days = _period(
        _("keep conversations for, in days"),
        _(
            "From the last activity. Their photos, traces, tickets and the test cases saved from them go "
            "too, and they leave the dashboard. Their refunds stay in the ledger."
        ),
    )
    photo_days = _period(
        _("keep photos for, in days"),
        _("From the conversation's last activity, if photos should go before their conversations do."),
    )
    order_days = _period(
        _("keep orders for, in days"),
        _(
            "From when they were placed. One with a refund keeps its number and amounts. "
            "A customer goes with their last order and conversation."
        ),
    )
    # When a worker should next look. While one does, this is its lease.
    due_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = _("retention periods")
        default_permissions = ("view", "change")
        permissions = [
            ("export_customer", "Can export all that is held on a customer"),
            ("erase_customer", "Can erase a customer"),
        ]

    def __str__(self) -> str:
        return gettext("Retention periods")


class Scrub(models.Model):
    """Something has been erased, and SQLite's files may still hold its bytes."""

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Scrub {self.pk}"
