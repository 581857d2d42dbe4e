"""What the desk's tools do. The customer always comes from the conversation, never from an argument."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from agents_app.runtime.tools import ARTICLES, Handlers
from support.conversations.models import Conversation
from support.core.database import in_database
from support.core.errors import Refused
from support.core.money import plain_amount
from support.knowledge.search import search_articles
from support.orders.lookup import find_order
from support.orders.models import Order
from support.refunds import actions as refunds
from support.refunds.models import Refund
from support.refunds.policy import refundable
from support.tickets import actions as tickets

from .attempt import Attempt
from .catalogue import DESK_TOOLS, OrderArguments, RefundArguments, SearchArguments, TicketArguments

Result = dict[str, Any]

_ALREADY_REQUESTED = (
    "Nothing new was requested: this is the refund already made on this order for the customer's message. "
    "If they are owed more, ask them to confirm the rest, and request it then."
)


class Tools(ABC):
    """Each tool is the method of its name. Those that only read are the same in a live chat and a dry run."""

    def __init__(self, customer_id: int | None, team_id: int) -> None:
        self.customer_id, self.team_id = customer_id, team_id

    def handlers(self) -> Handlers:
        return {tool.name: partial(_answer, getattr(self, tool.name)) for tool in DESK_TOOLS}

    @abstractmethod
    def request_refund(self, arguments: RefundArguments) -> Result: ...

    @abstractmethod
    def open_ticket(self, arguments: TicketArguments) -> Result: ...

    def search_help(self, arguments: SearchArguments) -> Result:
        hits = search_articles(self.team_id, arguments.query)
        articles = [{key: value for key, value in vars(hit).items() if value} for hit in hits]
        return {ARTICLES: articles} if hits else {ARTICLES: [], "note": "Nothing found. Do not guess."}

    def get_order(self, arguments: OrderArguments) -> Result:
        order = self.own_order(arguments.order_id)
        ledger = self.ledger_of(order)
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

    def ledger_of(self, order: Order) -> list[Refund]:
        return list(order.refunds.order_by("created_at"))

    def own_order(self, number: str) -> Order:
        if self.customer_id and (order := find_order(self.customer_id, number)):
            return order
        raise Refused("This customer has no order with that number.", code="order_not_found")


async def _answer(tool: Callable[[Any], Result], arguments: Any) -> Result:
    try:
        return await in_database(tool, arguments)
    except Refused as refusal:
        return {"error": refusal.code, "message": str(refusal)}


def exact_amount(arguments: RefundArguments) -> Decimal:
    return Decimal(repr(arguments.amount))


def refund_result(order: Order, refund: Refund, *, is_new: bool) -> Result:
    result = {
        "order_id": order.number,
        "amount": plain_amount(refund.amount, refund.currency),
        "currency": refund.currency,
        "status": refund.status,
    }
    return result if is_new else result | {"note": _ALREADY_REQUESTED}


def ticket_result(number: int) -> Result:
    return {"ticket": number, "status": "open"}


class LiveTools(Tools):
    def __init__(self, attempt: Attempt) -> None:
        super().__init__(attempt.claim.customer_id, attempt.claim.team_id)
        self._attempt = attempt

    def request_refund(self, arguments: RefundArguments) -> Result:
        order, attempt = self.own_order(arguments.order_id), self._attempt

        def effect(conversation: Conversation) -> Result:
            refund, is_new = refunds.request_refund(
                conversation,
                order,
                exact_amount(arguments),
                arguments.reason,
                request_seq=attempt.claim.first_unanswered,
            )
            attempt.refund_ids.add(refund.pk)
            return refund_result(order, refund, is_new=is_new)

        return attempt.take_effect(effect)

    def open_ticket(self, arguments: TicketArguments) -> Result:
        attempt = self._attempt

        def effect(conversation: Conversation) -> Result:
            assert attempt.running_tool
            ticket, _ = tickets.open_ticket(
                conversation,
                arguments.summary,
                arguments.priority,
                author=attempt.running_tool.call.author,
                request_seq=attempt.claim.first_unanswered,
            )
            return ticket_result(ticket.pk)

        return attempt.take_effect(effect)
