import unicodedata

from django.db.models import QuerySet

from agents_app.definitions.prepared import prepared

from .models import Order


def find_order(customer_id: int, number: str) -> Order | None:
    """Find one of this customer's orders, however they typed its number. Anyone else's does not exist."""
    typed = unicodedata.normalize("NFKC", number).strip()
    for order in _exactly(customer_id, typed):
        return order
    orders, bare = Order.objects.filter(customer_id=customer_id), typed.removeprefix("#")
    alike = list((orders.filter(number__iexact=bare) | orders.filter(number__iexact=f"#{bare}"))[:2])
    return alike[0] if len(alike) == 1 else None


@prepared
def _exactly(customer_id: int, number: str) -> QuerySet[Order]:
    return Order.objects.filter(customer_id=customer_id, number=number)
