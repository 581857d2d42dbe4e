"""The tools that agents get. The customer always comes from the conversation, never from an argument."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from pydantic import BaseModel, Field, field_validator

from agents_app.runtime.tools import Handlers, ToolSpec
from support.conversations.models import Conversation
from support.core.database import in_database
from support.core.errors import Refused
from support.core.money import plain_amount
from support.orders.lookup import find_order
from support.orders.models import Order
from support.refunds import actions as refunds
from support.refunds.policy import refundable

from .attempt import Attempt

Result = dict[str, Any]

_ALREADY_REQUESTED = (
    "Nothing new was requested: this is the refund already made on this order for the customer's message. "
    "If they are owed more, ask them to confirm the rest, and request it then."
)


class OrderArguments(BaseModel):
    order_id: str = Field(
        description="The order number, as the customer gave it.", coerce_numbers_to_str=True
    )


class RefundArguments(OrderArguments):
    amount: float = Field(description="The amount in the order's currency, such as 49.90.")
    reason: str = Field(description="Why the customer wants the refund.")

    @field_validator("amount", mode="before")
    @classmethod
    def _refuse_booleans(cls, value: Any) -> Any:
        if isinstance(value, bool):  # Pydantic would read true as 1.
            raise ValueError("must be a number")
        return value


GET_ORDER = ToolSpec(
    name="get_order",
    description=(
        "Look up one of the customer's orders: its status, items, total, shipping, tracking, delivery date "
        "and refunds (查询订单、物流、快递、退款进度)."
    ),
    arguments=OrderArguments,
    identifiers=("order_id", "tracking_number"),
    facts=("order_id",),
)
REQUEST_REFUND = ToolSpec(
    name="request_refund",
    description=(
        "Request a refund: money back on an order (退款、退钱). Call it once the customer has asked for it "
        "and the amount is known, with the whole sum. "
        "The result says whether it is approved or waits for a person."
    ),
    arguments=RefundArguments,
    identifiers=("order_id",),
    facts=("order_id",),
)


def handlers_for(attempt: Attempt) -> Handlers:
    functions = {GET_ORDER.name: get_order, REQUEST_REFUND.name: request_refund}
    return {name: partial(_answer, function, attempt) for name, function in functions.items()}


async def _answer(function: Callable[[Attempt, Any], Result], attempt: Attempt, arguments: Any) -> Result:
    try:
        return await in_database(function, attempt, arguments)
    except Refused as refusal:
        return {"error": refusal.code, "message": str(refusal)}


def get_order(attempt: Attempt, arguments: OrderArguments) -> Result:
    order = _own_order(attempt, arguments.order_id)
    ledger = list(order.refunds.order_by("created_at"))
    result = {
        "order_id": order.number,
        "status": order.status,
        "currency": order.currency,
        "total": plain_amount(order.total, order.currency),
        "refundable": plain_amount(refundable(order, ledger), order.currency),
        "placed_at": order.placed_at.date().isoformat(),
        "items": order.items,
        "carrier": order.carrier,
        "tracking_number": order.tracking_number,
        "eta": order.eta and order.eta.isoformat(),
        "delivered_at": order.delivered_at and order.delivered_at.date().isoformat(),
        "refunds": [
            {"amount": plain_amount(row.amount, row.currency), "status": row.status} for row in ledger
        ],
    }
    return {key: value for key, value in result.items() if value}


def request_refund(attempt: Attempt, arguments: RefundArguments) -> Result:
    order = _own_order(attempt, arguments.order_id)
    amount, request_seq = Decimal(repr(arguments.amount)), attempt.claim.first_unanswered

    def effect(conversation: Conversation) -> Result:
        refund, is_new = refunds.request_refund(
            conversation, order, amount, arguments.reason, request_seq=request_seq
        )
        attempt.refund_ids.add(refund.pk)
        result = {
            "order_id": order.number,
            "amount": plain_amount(refund.amount, refund.currency),
            "currency": refund.currency,
            "status": refund.status,
        }
        return result if is_new else result | {"note": _ALREADY_REQUESTED}

    return attempt.take_effect(effect)


def _own_order(attempt: Attempt, number: str) -> Order:
    if order := find_order(attempt.claim.customer_id, number):
        return order
    raise Refused("This customer has no order with that number.", code="order_not_found")
