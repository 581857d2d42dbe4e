from django.urls import reverse


def change_url(order):
    return reverse("admin:orders_order_change", args=[order.pk])


def form_data(order, **changes):
    """What the admin's form sends for the sample order."""
    return {
        "customer": order.customer_id,
        "status": "paid",
        "currency": "USD",
        "total": "49.90",
        "refunded": "0",
        "placed_at_0": "2024-03-25",
        "placed_at_1": "14:30",
    } | changes
