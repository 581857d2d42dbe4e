"""What the desk's tools do. The customer always comes from the conversation, never from an argument."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from pydantic import BaseModel

from agents_app.definitions.prepared import prepared
from agents_app.runtime.tools import ARTICLES, Handler, Handlers, ToolSpec, as_data
from support.connectors.base import Caller, Connector, Outcome, Request, caller_for
from support.connectors.models import Change
from support.conversations.models import Conversation, Customer
from support.core.database import in_database
from support.core.errors import Refused
from support.core.money import plain_amount
from support.identity.claims import claim_order, orders_within_reach
from support.knowledge.search import search_articles
from support.orders.lookup import find_order
from support.orders.models import Order
from support.refunds import decisions, requests
from support.refunds.balance import refundable
from support.refunds.models import Refund
from support.tickets import actions as tickets

from .attempt import Attempt
from .catalogue import (
    DESK_TOOLS,
    NoArguments,
    OrderArguments,
    RefundArguments,
    SearchArguments,
    TicketArguments,
)
from .own_tools import CHANGES_LISTED, changes_result, live_change

Result = dict[str, Any]

REFUNDS_LISTED = 10
_NOT_SIGNED_IN = (
    "This visitor is not signed in. Ask for the order's number and e-mail address, and look it up."
)
_ALREADY_REQUESTED = (
    "Nothing new was requested: this is the refund already made on this order for the customer's message. "
    "If they are owed more, ask them to confirm the rest, and request it then."
)


@prepared
def _refunds_on(order_id: int) -> QuerySet[Refund]:
    return Refund.objects.filter(order=order_id).order_by("created_at")


class Tools(ABC):
    """Each tool is the method of its name. Those that only read are the same in a live chat and a dry run."""

    def __init__(self, customer_id: int | None, team_id: int, conversation_id: UUID | None = None) -> None:
        self.customer_id, self.team_id, self.conversation_id = customer_id, team_id, conversation_id

    def handlers(self, own_tools: Mapping[str, ToolSpec] | None = None) -> Handlers:
        own = {name: partial(self._use, tool) for name, tool in (own_tools or {}).items()}
        desk = {tool.name: partial(in_database, getattr(self, tool.name)) for tool in DESK_TOOLS}
        return {name: partial(_answer, tool) for name, tool in (*own.items(), *desk.items())}

    async def _use(self, tool: ToolSpec, arguments: BaseModel) -> Result:
        assert isinstance(tool, Connector)
        if tool.has_effect:
            return await in_database(self.request_change, tool, as_data(arguments))
        request = tool.prepare(as_data(arguments), await in_database(self.caller))
        return (await self.look_up(tool, request)).for_the_model()

    def caller(self) -> Caller:
        return caller_for(self.customer_id, self.conversation_id)

    async def look_up(self, tool: Connector, request: Request) -> Outcome:
        return await tool.send(request)

    @abstractmethod
    def request_change(self, tool: Connector, arguments: dict[str, Any]) -> Result: ...

    def get_changes(self, arguments: NoArguments) -> Result:
        return changes_result(self.latest_changes()[:CHANGES_LISTED])

    def latest_changes(self) -> list[Change]:
        if self.conversation_id is None:
            return []
        return list(
            Change.objects.filter(conversation=self.conversation_id).order_by("-created_at")[:CHANGES_LISTED]
        )

    @abstractmethod
    def request_refund(self, arguments: RefundArguments) -> Result: ...

    @abstractmethod
    def withdraw_refund(self, arguments: OrderArguments) -> Result: ...

    @abstractmethod
    def open_ticket(self, arguments: TicketArguments) -> Result: ...

    @abstractmethod
    def claim(self, number: str) -> Order | None:
        """Try an anonymous visitor's order number against the e-mail address that they have given."""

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
            "refunds": [_standing(row) for row in ledger],
        }
        return {key: value for key, value in result.items() if value}

    def get_refunds(self, arguments: NoArguments) -> Result:
        refunds = [
            {"order_id": row.order.number, "currency": row.currency} | _standing(row)
            for row in self.latest_refunds()[:REFUNDS_LISTED]
        ]
        if not refunds and self._is_anonymous():
            raise Refused(_NOT_SIGNED_IN, code="order_needed")
        return {"refunds": refunds}

    def latest_refunds(self) -> list[Refund]:
        if self.customer_id is None:
            return []
        rows = Refund.objects.filter(order__in=orders_within_reach(self.customer_id, self.conversation_id))
        return list(rows.select_related("order").order_by("-created_at")[:REFUNDS_LISTED])

    def ledger_of(self, order: Order) -> list[Refund]:
        return _refunds_on(order.pk)

    def own_order(self, number: str) -> Order:
        if self.customer_id and (order := find_order(self.customer_id, number)):
            return order
        if not self._is_anonymous():
            raise Refused("This customer has no order with that number.", code="order_not_found")
        if order := self.claim(number):
            return order
        raise Refused("No order has both that number and that e-mail address.", code="no_match")

    def _is_anonymous(self) -> bool:
        return not Customer.objects.filter(pk=self.customer_id or 0, external_id__isnull=False).exists()


async def _answer(tool: Handler, arguments: Any) -> Result:
    try:
        return await tool(arguments)
    except Refused as refusal:
        return {"error": refusal.code, "message": str(refusal)}


def _standing(refund: Refund) -> Result:
    amount, since = plain_amount(refund.amount, refund.currency), refund.moved_at.date().isoformat()
    return {"amount": amount, "status": refund.status, "since": since}


def withdrawal_result(order: Order, refunds: list[Refund]) -> Result:
    return {"order_id": order.number, "currency": order.currency, "refunds": list(map(_standing, refunds))}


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
        super().__init__(attempt.claim.customer_id, attempt.claim.team_id, attempt.claim.conversation_id)
        self._attempt = attempt

    def handlers(self, own_tools: Mapping[str, ToolSpec] | None = None) -> Handlers:
        return super().handlers(own_tools or self._attempt.claim.context.tools)

    def request_change(self, tool: Connector, arguments: dict[str, Any]) -> Result:
        seq = self._attempt.claim.first_unanswered
        return self._attempt.take_effect(partial(live_change, tool, arguments, seq))

    def request_refund(self, arguments: RefundArguments) -> Result:
        order, attempt = self.own_order(arguments.order_id), self._attempt

        def effect(conversation: Conversation) -> Result:
            refund, is_new = requests.request_refund(
                conversation,
                order,
                exact_amount(arguments),
                arguments.reason,
                request_seq=attempt.claim.first_unanswered,
            )
            attempt.refund_ids.add(refund.pk)
            return refund_result(order, refund, is_new=is_new)

        return attempt.take_effect(effect)

    def withdraw_refund(self, arguments: OrderArguments) -> Result:
        order, seq = self.own_order(arguments.order_id), self._attempt.claim.first_unanswered
        return self._attempt.take_effect(
            lambda conversation: withdrawal_result(
                order, decisions.withdraw_waiting(conversation, order, request_seq=seq)
            )
        )

    @transaction.atomic
    def claim(self, number: str) -> Order | None:
        return claim_order(self._attempt.lock(), number)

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
