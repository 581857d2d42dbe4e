"""The orders that a conversation touched, as they stood then, without what would identify the customer."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Any

from django.db.models import Sum

from agents_app.guardrails import keywords
from agents_app.runtime.values import Entry, Kind
from support.conversations.models import Conversation
from support.core.money import plain_amount
from support.identity.claims import orders_within_reach
from support.orders.models import Order
from support.refunds.balance import refunded_elsewhere
from support.refunds.models import Refund, Status
from support.refunds.policy import CUSTOMER_WINDOW, automatic_refunds

from .script import MAX_LISTED, MAX_ORDERS


def orders_as_they_stood(conversation: Conversation, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    """Those that a tool returned, and those that the customer named: a misrouted chat calls no tool."""
    messages = [entry for entry in entries if entry.kind == Kind.CUSTOMER]
    written = "\n".join(message.text for message in messages)
    results = [entry.data["result"] for entry in entries if entry.kind == Kind.TOOL]
    returned = {row.get("order_id") for result in results for row in (result, *result.get("refunds", ()))}
    looked_up = {result["order_id"]: result for result in reversed(results) if "placed_at" in result}
    reach = orders_within_reach(conversation.customer_id, conversation.pk)
    touched = [
        pk
        for pk, number in reach.order_by("-placed_at").values_list("pk", "number")
        if number in returned or keywords.find((number.lstrip("#") or number,), written)
    ]
    orders, then = list(Order.objects.filter(pk__in=touched[:MAX_ORDERS]).order_by("pk")), messages[-1].at
    frozen = [_frozen(order, looked_up.get(order.number), conversation, then, written) for order in orders]
    return [*frozen, *_other_automatic_refunds(conversation, orders, then)][:MAX_ORDERS]


def _other_automatic_refunds(
    conversation: Conversation, orders: list[Order], then: datetime
) -> Iterator[dict[str, Any]]:
    """They count toward the customer's limit. One made-up order carries their sum, and no more of them."""
    others = automatic_refunds(
        order__customer=conversation.customer_id,
        currency__in={order.currency for order in orders},
        created_at__range=(then - CUSTOMER_WINDOW, then),
    ).exclude(order__in=orders)
    for currency, minor in others.values_list("currency").annotate(Sum("amount")).order_by("currency"):
        amount = plain_amount(minor, currency)
        yield {
            "number": f"OTHER-{currency}",
            "total": amount,
            "currency": currency,
            "refunds": [{"amount": amount}],
        }


def _frozen(
    order: Order, looked_up: dict[str, Any] | None, conversation: Conversation, then: datetime, written: str
) -> dict[str, Any]:
    ledger = list(order.refunds.order_by("created_at"))
    # What the agents requested in this chat, they request again as the case plays.
    earlier = [
        row
        for row in ledger
        if row.created_at < then and (row.conversation_id != conversation.pk or not row.request_seq)
    ]
    status, eta, delivered_at, total = order.status, order.eta, order.delivered_at, None
    if delivered_at and delivered_at > then:
        status, delivered_at = Order.Status.SHIPPED, None
    if looked_up:  # An import may have changed the row since.
        status, total = looked_up["status"], looked_up["total"]
        eta = date.fromisoformat(looked_up["eta"]) if "eta" in looked_up else None
        delivered_at = delivered_at if "delivered_at" in looked_up else None
    tracking = order.tracking_number if status != Order.Status.PAID else ""
    return {
        "number": order.number,
        "total": total or plain_amount(order.total, order.currency),
        "currency": order.currency,
        "status": status,
        "placed_days_ago": max(0, (then - order.placed_at).days),
        "delivered_days_ago": delivered_at and (then - delivered_at).days,
        "due_in_days": eta and (eta - then.date()).days,
        "items": order.items[:1000],
        "carrier": order.carrier if tracking else "",
        # A carrier shows the address to whoever has the real one.
        "tracking_number": tracking if tracking in written else "TRACK0001",
        "refunded": plain_amount(refunded_elsewhere(order, ledger), order.currency),
        "refunds": [_refund_then(row, then) for row in earlier[-MAX_LISTED:]],
    }


def _refund_then(refund: Refund, then: datetime) -> dict[str, Any]:
    status, since = refund.status, refund.moved_at
    if since > then:
        status, since = Status.FLAGGED if refund.approval_id else Status.APPROVED, refund.created_at
    return {
        "amount": plain_amount(refund.amount, refund.currency),
        "status": status,
        "days_ago": (then - since).days,
        "reviewed": bool(refund.approval_id),
    }
