"""The tools of a dry run. They read real orders, answer as the live ones would, and write nothing."""

from typing import Any
from uuid import UUID

from django.utils.translation import gettext_noop

from agents_app.runtime.values import Entry, Kind
from support.connectors.base import Connector
from support.connectors.models import Change
from support.connectors.models import Status as ChangeStatus
from support.connectors.requests import standing
from support.conversations.addresses import addresses_in
from support.identity.claims import address_needed, orders_numbered, orders_within_reach
from support.orders.models import Order
from support.refunds.decisions import nothing_waiting
from support.refunds.models import Refund, RefundPolicy, RefundSettings, Status
from support.refunds.policy import Circumstances, assess

from .catalogue import OrderArguments, RefundArguments, TicketArguments
from .tools import Result, Tools, exact_amount, refund_result, ticket_result, withdrawal_result

_WOULD_WAIT = gettext_noop(
    "No money has moved. In a live chat this refund would wait for approval. %(cause)s"
)
_WOULD_BE_PAID = gettext_noop("No money has moved. In a live chat this refund would be paid at once.")
_CHANGE_WOULD_WAIT = gettext_noop("Nothing was sent. In a live chat this change would wait for approval.")
_CHANGE_WOULD_BE_SENT = gettext_noop("Nothing was sent. In a live chat this change would be sent at once.")


class DryTools(Tools):
    def __init__(self, customer_id: int | None, team_id: int, transcript: list[Entry]) -> None:
        """The caller keeps `transcript` up to date."""
        super().__init__(customer_id, team_id)
        self.transcript = transcript
        self._refunds: list[Refund] = []
        self._withdrawn: dict[UUID, Refund] = {}
        self._tickets: dict[int, int] = {}
        self._changes: list[Change] = []
        self.notes: list[str] = []
        """What would have happened, for the caller to show and clear."""

    @property
    def _request_seq(self) -> int:
        return max(entry.seq for entry in self.transcript if entry.kind == Kind.CUSTOMER)

    def ledger_of(self, order: Order) -> list[Refund]:
        return self._as_left(super().ledger_of(order)) + [
            refund for refund in self._refunds if refund.order_id == order.pk
        ]

    def latest_refunds(self) -> list[Refund]:
        return [*reversed(self._refunds), *self._as_left(super().latest_refunds())]

    def _as_left(self, stored: list[Refund]) -> list[Refund]:
        return [self._withdrawn.get(refund.pk, refund) for refund in stored]

    def disregarded(self, order: Order) -> int:
        """How much of what was really refunded is not to count against the limits."""
        return 0

    def claim(self, number: str) -> Order | None:
        """Never a match, or editors could try addresses against real orders without limit."""
        if not any(addresses_in(entry.text) for entry in self.transcript if entry.kind == Kind.CUSTOMER):
            raise address_needed()
        self.notes.append(
            gettext_noop("No order was looked up. In a live chat the right number and address would open it.")
        )
        return None

    def withdraw_refund(self, arguments: OrderArguments) -> Result:
        order = self.own_order(arguments.order_id)
        just_asked = [row for row in self._refunds if row.request_seq == self._request_seq]
        waiting = [
            row for row in self.ledger_of(order) if row.status == Status.FLAGGED and row not in just_asked
        ]
        if not waiting:
            raise nothing_waiting()
        for refund in waiting:
            refund.status, self._withdrawn[refund.pk] = Status.WITHDRAWN, refund
        self.notes.append(
            gettext_noop("Nothing real was withdrawn. In a live chat the request would leave the queue.")
        )
        return withdrawal_result(order, waiting)

    def request_refund(self, arguments: RefundArguments) -> Result:
        order = self.own_order(arguments.order_id)
        for refund in self._refunds:
            if (refund.order_id, refund.request_seq) == (order.pk, self._request_seq):
                return refund_result(order, refund, is_new=False)
        amount, reasons = assess(exact_amount(arguments), self._circumstances(order))
        refund = Refund(order=order, request_seq=self._request_seq, amount=amount, currency=order.currency)
        refund.status = Status.FLAGGED if reasons else Status.APPROVED
        self._refunds.append(refund)
        self.notes += self._notes_on(reasons)
        return refund_result(order, refund, is_new=True)

    def _circumstances(self, order: Order) -> Circumstances:
        approved = [
            row for row in self._refunds if (row.status, row.currency) == (Status.APPROVED, order.currency)
        ]
        return Circumstances(
            order,
            self.ledger_of(order),
            RefundPolicy.objects.filter(currency=order.currency).first(),
            RefundSettings.current(),
            self.customer_id,
            self.transcript,
            unstored=sum(row.amount for row in approved) - self.disregarded(order),
        )

    def _notes_on(self, reasons: list[str]) -> list[str]:
        return [_WOULD_WAIT % {"cause": "\n".join(reasons)} if reasons else _WOULD_BE_PAID]

    def request_change(self, tool: Connector, arguments: dict[str, Any]) -> Result:
        tool.prepare(arguments, self.caller())  # It refuses what a live chat would.
        status = ChangeStatus.WAITING if tool.needs_approval else ChangeStatus.APPROVED
        self._changes.append(Change(tool=tool.name, title=tool.title, arguments=arguments, status=status))
        self.notes.append(_CHANGE_WOULD_WAIT if tool.needs_approval else _CHANGE_WOULD_BE_SENT)
        return standing(status)

    def latest_changes(self) -> list[Change]:
        return [*reversed(self._changes), *super().latest_changes()]

    def open_ticket(self, arguments: TicketArguments) -> Result:
        self.notes.append(
            gettext_noop("No ticket was opened. In a live chat staff would find it in the console.")
        )
        return ticket_result(self._tickets.setdefault(self._request_seq, len(self._tickets) + 1))


class StoredChatTools(DryTools):
    """For a dry run within a real conversation, whose `conversation_id` the caller sets."""

    def claim(self, number: str) -> Order | None:
        """Only what the visitor has proved already."""
        assert self.customer_id
        return (orders_numbered(number) & orders_within_reach(self.customer_id, self.conversation_id)).first()
