from django.db import models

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
