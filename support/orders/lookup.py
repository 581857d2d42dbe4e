import unicodedata

from .models import Order


def find_order(customer_id: int, number: str) -> Order | None:
    """Find one of this customer's orders, however they typed its number. Anyone else's does not exist."""
    typed = unicodedata.normalize("NFKC", number).strip()
    orders = Order.objects.filter(customer_id=customer_id)
    try:
        return orders.get(number=typed)
    except Order.DoesNotExist:
        bare = typed.removeprefix("#")
        alike = list((orders.filter(number__iexact=bare) | orders.filter(number__iexact=f"#{bare}"))[:2])
        return alike[0] if len(alike) == 1 else None
