import uuid

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from support.conversations.models import Customer
from support.core.money import display_amount


class Order(models.Model):
    """The shop's order as last imported. Amounts are in minor units of its currency."""

    class Status(models.TextChoices):
        PAID = "paid", pgettext_lazy("order status", "Paid")
        SHIPPED = "shipped", pgettext_lazy("order status", "Shipped")
        DELIVERED = "delivered", pgettext_lazy("order status", "Delivered")
        CANCELLED = "cancelled", pgettext_lazy("order status", "Cancelled")

    number = models.CharField(_("order ID"), max_length=100, unique=True)
    customer = models.ForeignKey(Customer, models.PROTECT, verbose_name=_("customer"), related_name="orders")
    email = models.EmailField(_("email"), blank=True)
    status = models.CharField(_("status"), max_length=10, choices=Status)
    currency = models.CharField(_("currency"), max_length=3)
    total = models.PositiveBigIntegerField(_("total"))
    refunded = models.PositiveBigIntegerField(_("refunded by the shop"), default=0)
    placed_at = models.DateTimeField(_("placed at"))
    items = models.TextField(pgettext_lazy("order", "items"), blank=True)
    payment_ref = models.CharField(_("payment reference"), max_length=200, blank=True)
    carrier = models.CharField(_("carrier"), max_length=100, blank=True)
    tracking_number = models.CharField(_("tracking number"), max_length=100, blank=True)
    eta = models.DateField(_("expected on"), null=True, blank=True)
    delivered_at = models.DateTimeField(_("delivered at"), null=True, blank=True)

    class Meta:
        verbose_name = _("order")
        verbose_name_plural = _("orders")

    def __str__(self) -> str:
        return self.number

    @property
    def total_text(self) -> str:
        return display_amount(self.total, self.currency)


class OrderImport(models.Model):
    """A file that was uploaded in the admin, on its way in. The audit log is what lasts of it."""

    class State(models.TextChoices):
        CHECKING = "checking", _("being checked")
        READY = "ready", _("waiting for you to confirm")
        IMPORTING = "importing", _("being imported")
        DONE = "done", pgettext_lazy("import", "imported")
        REFUSED = "refused", _("not imported")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=255)
    uploaded_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.CHECKING)
    # When a worker should next look: at once, when a lease runs out, or when it is time to delete the row.
    due_at = models.DateTimeField(default=timezone.now)
    # At this state. Each write by a worker checks it, which fences off one that has lost its lease.
    attempts = models.PositiveSmallIntegerField(default=0)
    # The uploader's, in which the worker words the progress, the summary and the problem.
    language = models.CharField(max_length=10, default="en")
    progress = models.CharField(max_length=100, blank=True)
    summary = models.JSONField(default=dict)
    problem = models.TextField(blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name

    @property
    def is_working(self) -> bool:
        return self.state in (self.State.CHECKING, self.State.IMPORTING)


class FilePart(models.Model):
    """A piece of an uploaded file. The database driver would hold several copies of a whole one."""

    upload = models.ForeignKey(OrderImport, models.CASCADE, related_name="parts")
    data = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Part {self.pk}"
