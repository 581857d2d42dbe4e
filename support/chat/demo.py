"""What the chat page adds under `switchboard demo`: whom to chat as, and what to try."""

from typing import Any

from django.db.models import Max, Min, QuerySet

from support.conversations.models import Customer

UNDER_THE_LIMIT, OVER_THE_LIMIT = 299, 800


def customers() -> QuerySet[Customer]:
    ranges = Customer.objects.annotate(first_order=Min("orders__number"), last_order=Max("orders__number"))
    return ranges.filter(first_order__isnull=False).order_by("pk")[:12]


def side_panel(customer: Customer) -> dict[str, Any]:
    orders = list(customer.orders.order_by("number")[:12])
    suggestions = []
    if len(orders) > 2:
        small, large, other = (order.number for order in orders[:3])
        suggestions = [
            f"我想退款，订单 {small}，金额 {UNDER_THE_LIMIT}，重复扣款了",
            f"I'd like a refund on order {small}, amount {UNDER_THE_LIMIT}. I was charged twice.",
            f"Please refund {OVER_THE_LIMIT} on {large}. It arrived broken.",
            f"Where is my order {other}?",
        ]
    return {
        "orders": orders,
        "suggestions": [*suggestions, "What are your opening hours?", "I want to talk to a person."],
    }
