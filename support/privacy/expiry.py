"""What is past its retention period. Never an open conversation, an open ticket or money in flight."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from support.conversations.models import OPEN, Conversation, Customer
from support.evals.models import Case
from support.orders.models import Order
from support.photos.models import Photo
from support.refunds.models import Refund
from support.tickets.models import Ticket

from .deleting import BLANK_ORDER
from .holdings import HAS_WORK_IN_FLIGHT, IN_FLIGHT, IS_STAND_IN
from .models import Retention

HAS_REFUNDS = Exists(Refund.objects.filter(order=OuterRef("pk")))
_HAS_OPEN_TICKET = Exists(Ticket.objects.filter(conversation=OuterRef("pk"), is_done=False))
_IN_USE = OPEN | HAS_WORK_IN_FLIGHT | _HAS_OPEN_TICKET
_IS_EMPTIED = Q(HAS_REFUNDS, **BLANK_ORDER)
_NEVER = datetime(1000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Expired:
    periods: Retention

    def conversations(self) -> QuerySet[Conversation]:
        return _idle(self.periods.conversation_days)

    def with_photos(self) -> QuerySet[Conversation]:
        return _idle(self.periods.photo_days).filter(
            Exists(Photo.objects.filter(conversation=OuterRef("pk")))
        )

    def orders(self) -> QuerySet[Order]:
        if not (days := self.periods.order_days):
            return Order.objects.none()
        in_use = Conversation.objects.filter(_IN_USE)
        return Order.objects.filter(
            ~_IS_EMPTIED,
            ~Exists(IN_FLIGHT.filter(order=OuterRef("pk"))),
            ~Exists(in_use.filter(customer=OuterRef("customer"))),
            ~Exists(in_use.filter(claims__order=OuterRef("pk"))),
            placed_at__lt=_before(days),
        )

    def customers(self) -> QuerySet[Customer]:
        """Those of whom nothing but the ledger is left, once the rest has gone. A block outlasts that."""
        periods = self.periods
        is_old_guest = Q(external_id=None, created_at__lt=_before(periods.conversation_days))
        is_old_customer = Q(external_id__isnull=False, created_at__lt=_before(periods.order_days))
        staying = Conversation.objects.filter(
            _IN_USE | Q(~IS_STAND_IN, updated_at__gte=_before(periods.conversation_days))
        )
        orders = Order.objects.filter(customer=OuterRef("pk"))
        in_use = Q(placed_at__gte=_before(periods.order_days)) | Exists(
            IN_FLIGHT.filter(order=OuterRef("pk"))
        )
        return Customer.objects.filter(
            is_old_guest | is_old_customer,
            ~Q(is_blocked=True, external_id__isnull=False),  # As are those who have been erased.
            ~Q(network_blocked_until__gt=timezone.now()),
            ~Exists(staying.filter(customer=OuterRef("pk"))),
            ~Exists(orders.filter(in_use)),
        )

    def customers_with_nothing_left(self) -> QuerySet[Customer]:
        """A run passes over what is locked or claimed, and more expires while it goes on."""
        return self.customers().filter(
            ~Exists(Conversation.objects.filter(~IS_STAND_IN, customer=OuterRef("pk"))),
            ~Exists(Order.objects.filter(~_IS_EMPTIED, customer=OuterRef("pk"))),
        )

    def counts(self) -> dict[str, int]:
        days = min(filter(None, (self.periods.conversation_days, self.periods.photo_days)), default=None)
        return {
            "conversations": self.conversations().count(),
            "photos": Photo.objects.filter(conversation__in=_idle(days)).count(),
            "cases": Case.objects.filter(conversation__in=self.conversations()).count(),
            "orders": self.orders().count(),
            "customers": self.customers().count(),
        }


def _idle(days: int | None) -> QuerySet[Conversation]:
    if not days:
        return Conversation.objects.none()
    return Conversation.objects.filter(~_IN_USE, ~IS_STAND_IN, updated_at__lt=_before(days))


def _before(days: int | None) -> datetime:
    return timezone.now() - timedelta(days) if days else _NEVER
