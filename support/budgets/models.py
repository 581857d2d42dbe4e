from decimal import Decimal

from django.core.validators import MinValueValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _


class Budget(models.Model):
    """One row. A limit that is null does not apply."""

    tokens_per_conversation = models.PositiveBigIntegerField(
        _("tokens per conversation"),
        default=5_000_000,
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text=_("Input and output together. It starts afresh when an operator hands back or resolves."),
    )
    cost_per_day = models.DecimalField(
        _("spending per day"),
        max_digits=12,
        decimal_places=4,
        default=Decimal(1000),
        null=True,
        blank=True,
        validators=[MinValueValidator(Decimal("0.0001"))],
        help_text=_("In the currency of the providers' prices."),
    )
    tokens_per_day = models.PositiveBigIntegerField(
        _("tokens per day"),
        default=1_000_000_000,
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text=_("This also holds a provider that has no prices."),
    )
    # Follows from today's row of Day. It is stored so that a turn needs neither that nor the time zone.
    spent_until = models.DateTimeField(null=True, editable=False)
    is_reviewed = models.BooleanField(default=False, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = _("budgets")
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return gettext("Budgets")

    @classmethod
    def current(cls) -> "Budget":
        return cls.objects.first() or cls(pk=1)


class Day(models.Model):
    """What the agents used on one day of the desk's time zone."""

    date = models.DateField(primary_key=True)
    tokens = models.PositiveBigIntegerField(default=0)
    cost = models.FloatField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.date)
