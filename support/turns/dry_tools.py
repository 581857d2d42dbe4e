"""The tools of a dry run. They read real orders, answer as the live ones would, and write nothing."""

from agents_app.runtime.values import Entry, Kind
from support.orders.models import Order
from support.refunds.models import Refund, RefundPolicy, Status
from support.refunds.policy import checked_amount, reasons_from_guardrails, reasons_to_flag

from .catalogue import RefundArguments, TicketArguments
from .tools import Result, Tools, exact_amount, refund_result, ticket_result


class DryTools(Tools):
    def __init__(self, customer_id: int | None, team_id: int, transcript: list[Entry]) -> None:
        """The caller keeps `transcript` up to date."""
        super().__init__(customer_id, team_id)
        self._transcript = transcript
        self._refunds: list[Refund] = []
        self._tickets: dict[int, int] = {}
        self.notes: list[str] = []
        """What would have happened, for the caller to show and clear."""

    @property
    def _request_seq(self) -> int:
        return max(entry.seq for entry in self._transcript if entry.kind == Kind.CUSTOMER)

    def ledger_of(self, order: Order) -> list[Refund]:
        return super().ledger_of(order) + [refund for refund in self._refunds if refund.order_id == order.pk]

    def request_refund(self, arguments: RefundArguments) -> Result:
        order = self.own_order(arguments.order_id)
        for refund in self._refunds:
            if (refund.order_id, refund.request_seq) == (order.pk, self._request_seq):
                return refund_result(order, refund, is_new=False)
        earlier = self.ledger_of(order)
        amount = checked_amount(order, earlier, exact_amount(arguments))
        policy = RefundPolicy.objects.filter(currency=order.currency).first()
        approved = [
            row for row in self._refunds if (row.status, row.currency) == (Status.APPROVED, order.currency)
        ]
        reasons = reasons_to_flag(
            policy, order, earlier, amount, unstored=sum(row.amount for row in approved)
        )
        reasons += reasons_from_guardrails(self._transcript)
        refund = Refund(order=order, request_seq=self._request_seq, amount=amount, currency=order.currency)
        refund.status = Status.FLAGGED if reasons else Status.APPROVED
        self._refunds.append(refund)
        outcome = f"wait for approval. {' '.join(reasons)}" if reasons else "be paid at once."
        self.notes.append(f"No money has moved. In a live chat this refund would {outcome}")
        return refund_result(order, refund, is_new=True)

    def open_ticket(self, arguments: TicketArguments) -> Result:
        self.notes.append("No ticket was opened. In a live chat staff would find it in the console.")
        return ticket_result(self._tickets.setdefault(self._request_seq, len(self._tickets) + 1))
