from django.db import models

from support.conversations.models import Conversation
from support.orders.models import Order


class OrderClaim(models.Model):
    """An order number and an e-mail address that an anonymous visitor has tried together."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="claims", db_index=False)
    # Both are fingerprints.
    number = models.CharField(max_length=32, db_index=True)
    address = models.CharField(max_length=32, db_index=True)
    # Set if they matched.
    order = models.ForeignKey(Order, models.CASCADE, null=True, related_name="claims")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["conversation", "number", "address"], name="one_claim_a_pair")
        ]

    def __str__(self) -> str:
        return f"Claim {self.pk}"
