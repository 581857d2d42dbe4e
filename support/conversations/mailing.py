"""What a customer gets by e-mail if they miss it in the chat, and at which address."""

from datetime import timedelta

from agents_app.runtime.values import Kind

from .models import Conversation, Event

MAIL_DELAY = timedelta(minutes=2)
"""Time for them to see it in the chat, and for several replies to share one e-mail."""
_OUTCOMES: dict[str, tuple[str, ...]] = {
    Kind.REFUND: ("approved", "paid", "rejected", "failed", "expired"),
    Kind.CHANGE: ("done", "rejected", "failed", "expired"),
}


def is_worth_mailing(event: Event) -> bool:
    return event.kind == Kind.OPERATOR or event.data.get("status") in _OUTCOMES.get(event.kind, ())


def address_of(conversation: Conversation) -> str:
    """The one that they left, else the shop's for them, else that of an order of theirs."""
    if conversation.channel:  # Its bridge carries each reply, and an e-mail would repeat it.
        return conversation.contact_email
    if address := conversation.contact_email or conversation.customer.email:
        return address
    if conversation.customer.external_id:
        orders = conversation.customer.orders.exclude(email="").order_by("-placed_at")
        return orders.values_list("email", flat=True).first() or ""
    claims = conversation.claims.filter(order__isnull=False).order_by("-pk")
    return claims.values_list("order__email", flat=True).first() or ""
