"""The desk's tools as a model is told of them."""

from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator

from agents_app.runtime.tools import ARTICLES, BEFORE_IT_RUNS, ToolSpec
from support.connectors.base import GET_CHANGES
from support.connectors.models import USUAL_IDENTIFIERS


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


Priority = Literal["low", "normal", "high", "urgent"]


def _usual_priority() -> Priority:
    """Not a plain default, which OpenAI's strict schemas refuse."""
    return "normal"


class TicketArguments(BaseModel):
    summary: str = Field(
        description="What staff must do, with order numbers, addresses and other details word for word.",
        min_length=1,
        max_length=2000,
    )
    priority: Priority = Field(default_factory=_usual_priority)


class NoArguments(BaseModel):
    pass


class SearchArguments(BaseModel):
    query: str = Field(description="A few words that the article would use.", max_length=1000)


GET_ORDER = ToolSpec(
    name="get_order",
    description=(
        "Look up one of the customer's orders: its status, items, total, shipping, tracking, delivery date "
        "and refunds (查询订单、物流、快递、退款进度)."
    ),
    arguments=OrderArguments,
    results=(
        *("order_id", "status", "currency", "total", "refundable", "placed_at", "items"),
        *("carrier", "tracking_number", "eta", "delivered_at", "refunds"),
    ),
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
    checked_at=BEFORE_IT_RUNS,
    results=("order_id",),
    identifiers=("order_id",),
    facts=("order_id",),
)
GET_REFUNDS = ToolSpec(
    name="get_refunds",
    description=(
        "List the customer's latest refunds and where each stands. Use it to check on a refund, or for news "
        "of my refund, when no order is named (退款进度、到账)."
    ),
    arguments=NoArguments,
    results=("refunds",),
    identifiers=("order_id",),
)
WITHDRAW_REFUND = ToolSpec(
    name="withdraw_refund",
    description=(
        "Take back an order's refund requests that still wait for approval, when the customer says so "
        "in words such as withdraw, 撤回. An approved refund cannot be taken back."
    ),
    arguments=OrderArguments,
    checked_at=BEFORE_IT_RUNS,
    results=("order_id", "refunds"),
    identifiers=("order_id",),
    facts=("order_id",),
)
OPEN_TICKET = ToolSpec(
    name="open_ticket",
    description=(
        "Leave a task for staff, such as an exchange or a new address (换货、改地址、工单). "
        "The chat stays with you. Staff do it later, so do not say that it is done."
    ),
    arguments=TicketArguments,
    checked_at=BEFORE_IT_RUNS,
    results=("ticket",),
)
SEARCH_HELP = ToolSpec(
    name="search_help",
    description=(
        "Search the help articles for policies and how-to questions (帮助文章、常见问题). "
        "Answer only from an article that fits the question, and name its title."
    ),
    arguments=SearchArguments,
    results=(ARTICLES,),
)
LIST_CHANGES = ToolSpec(
    name=GET_CHANGES,
    description=(
        "List the changes requested in this chat, with where each stands and what the shop answered."
    ),
    arguments=NoArguments,
    results=("changes",),
    identifiers=USUAL_IDENTIFIERS,
)

DESK_TOOLS = (GET_ORDER, REQUEST_REFUND, GET_REFUNDS, WITHDRAW_REFUND, OPEN_TICKET, SEARCH_HELP, LIST_CHANGES)
