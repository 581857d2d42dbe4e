"""Which rows are a customer's, and which of them are still in use."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Lower

from support.approvals.models import Approval
from support.connectors.models import Change
from support.conversations.models import Conversation, Customer
from support.identity.models import OrderClaim
from support.orders.models import Order
from support.photos.models import Photo
from support.refunds.models import UNFINISHED, Refund

IN_FLIGHT = Refund.objects.filter(Q(status__in=UNFINISHED) | Q(needs_follow_up=True))
HAS_WORK_IN_FLIGHT = (
    Exists(IN_FLIGHT.filter(conversation=OuterRef("pk")))
    | Exists(Approval.objects.filter(conversation=OuterRef("pk"), status=Approval.Status.WAITING))
    | Exists(Change.objects.filter(conversation=OuterRef("pk"), status__in=Change.UNFINISHED))
)
"""Of a conversation: a refund or a tool's change is not finished."""
IS_STAND_IN = Q(Exists(Refund.objects.filter(conversation=OuterRef("pk"))), last_seq=0)
"""Of a conversation: it is blank, and holds the refunds of one that was deleted."""


@dataclass(frozen=True)
class Holdings:
    customer: Customer
    guests: list[int]
    """Visitors who were not signed in, but gave this customer's address, with an order or for replies."""

    @classmethod
    def of(cls, customer: Customer) -> "Holdings":
        known = {customer.email, *customer.orders.values_list("email", flat=True)}
        claims = OrderClaim.objects.filter(order__customer=customer).values("conversation")
        linked = list(Conversation.objects.filter(pk__in=claims).values_list("customer", flat=True))
        if addresses := {address.lower() for address in known if address}:
            given = Conversation.objects.exclude(contact_email="").alias(address=Lower("contact_email"))
            linked += given.filter(address__in=addresses).values_list("customer", flat=True)
        guests = Customer.objects.filter(pk__in=linked, external_id=None).exclude(pk=customer.pk)
        return cls(customer, list(guests.values_list("pk", flat=True)))

    @property
    def people(self) -> QuerySet[Customer]:
        return Customer.objects.filter(pk__in=[self.customer.pk, *self.guests])

    @property
    def conversations(self) -> QuerySet[Conversation]:
        return Conversation.objects.filter(customer__in=[self.customer.pk, *self.guests])

    @property
    def orders(self) -> QuerySet[Order]:
        return Order.objects.filter(customer=self.customer)

    def has_work_in_flight(self) -> bool:
        on_their_orders = IN_FLIGHT.filter(order__customer=self.customer)
        return self.conversations.filter(HAS_WORK_IN_FLIGHT).exists() or on_their_orders.exists()

    def counts(self) -> dict[str, int]:
        return {
            "conversations": self.conversations.exclude(IS_STAND_IN).count(),
            "photos": Photo.objects.filter(conversation__in=self.conversations).count(),
            "orders": self.orders.count(),
            "refunds": Refund.objects.filter(conversation__in=self.conversations).count(),
            "guests": len(self.guests),
        }
