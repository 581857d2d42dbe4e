import uuid

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from support.conversations.models import Customer
from support.core.money import display_amount


class Order(models.Model):
    """The shop's order as last imported. Amounts are in minor units of its currency."""

    class Status(models.TextChoices):
        PAID = "paid"
        SHIPPED = "shipped"
        DELIVERED = "delivered"
        CANCELLED = "cancelled"

    number = models.CharField("order ID", max_length=100, unique=True)
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="orders")
    email = models.EmailField(blank=True)
    status = models.CharField(max_length=10, choices=Status)
    currency = models.CharField(max_length=3)
    total = models.PositiveBigIntegerField()
    refunded = models.PositiveBigIntegerField("refunded by the shop", default=0)
    placed_at = models.DateTimeField()
    items = models.TextField(blank=True)
    payment_ref = models.CharField("payment reference", max_length=200, blank=True)
    carrier = models.CharField(max_length=100, blank=True)
    tracking_number = models.CharField(max_length=100, blank=True)
    eta = models.DateField("expected on", null=True, blank=True)
    delivered_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.number

    @property
    def total_text(self) -> str:
        return display_amount(self.total, self.currency)


class OrderImport(models.Model):
    """A file that was uploaded in the admin, on its way in. The audit log is what lasts of it."""

    class State(models.TextChoices):
        CHECKING = "checking", "being checked"
        READY = "ready", "waiting for you to confirm"
        IMPORTING = "importing", "being imported"
        DONE = "done", "imported"
        REFUSED = "refused", "not imported"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=255)
    uploaded_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.CHECKING)
    # When a worker should next look: at once, when a lease runs out, or when it is time to delete the row.
    due_at = models.DateTimeField(default=timezone.now)
    # At this state. Each write by a worker checks it, which fences off one that has lost its lease.
    attempts = models.PositiveSmallIntegerField(default=0)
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
