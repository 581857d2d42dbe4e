"""The tools of a case. They know its made-up orders and no real one."""

from datetime import datetime, timedelta
from decimal import Decimal

from django.utils import timezone
from django.utils.translation import gettext_noop

from agents_app.guardrails.folding import fold
from agents_app.runtime.values import Entry, Kind
from support.connectors.base import Caller, Connector, Outcome, Request, Verdict
from support.conversations.addresses import addresses_in
from support.core.money import display_amount, to_minor
from support.identity.claims import address_needed
from support.orders.models import Order
from support.refunds.models import SENT, Refund, RefundPolicy, RefundSettings, Status
from support.refunds.policy import CUSTOMER_WINDOW, Circumstances
from support.turns.dry_tools import DryTools

from .script import CaseOrder, Script

STAND_IN_LIMIT = Decimal(500)
_OWNER, _GUEST = -1, -2  # No row has a negative key, so the policy's queries find nothing real.
_STOOD_IN = gettext_noop(
    "No refund policy is set for %(currency)s, so this case used a stand-in limit of %(limit)s. "
    "A live chat would flag every refund."
)
_NO_SAMPLE = gettext_noop(
    "Cases never call the shop, and the tool %(tool)s has no example reply to give instead."
)
_MADE_UP = Caller("case", "case@example.com")


class CaseTools(DryTools):
    def __init__(self, script: Script, team_id: int) -> None:
        super().__init__(_OWNER if script.customer == "signed_in" else _GUEST, team_id, [])
        self._now = timezone.now()
        self._orders: dict[str, Order] = {}
        for number, described in enumerate(script.orders, 1):
            self._add(described, -number)

    def _ago(self, days: int) -> datetime:
        return self._now - timedelta(days=days)

    def _add(self, described: CaseOrder, pk: int) -> None:
        currency = described.currency
        order = self._orders[_bare(described.number)] = Order(
            pk=pk,
            customer_id=_OWNER,
            total=to_minor(described.total, currency),
            refunded=to_minor(described.refunded, currency),
            placed_at=self._ago(described.placed_days_ago),
            **described.model_dump(
                include={"number", "status", "currency", "items", "carrier", "tracking_number"}
            ),
        )
        if described.delivered_days_ago is not None:
            order.delivered_at = self._ago(described.delivered_days_ago)
        if described.due_in_days is not None:
            order.eta = self._ago(-described.due_in_days).date()
        for earlier in described.refunds:
            refund = Refund(order=order, status=earlier.status, currency=currency)
            refund.amount, refund.moved_at = to_minor(earlier.amount, currency), self._ago(earlier.days_ago)
            refund.approval_id = pk if earlier.reviewed else None
            self._refunds.append(refund)

    def _is_anonymous(self) -> bool:
        return self.customer_id == _GUEST

    def own_order(self, number: str) -> Order:
        """A guest reaches the case's orders by giving any e-mail address."""
        order = self._orders.get(_bare(number))
        if self._is_anonymous() and not any(map(_gives_an_address, self.transcript)):
            raise address_needed()
        return order or super().own_order(number)  # That finds nothing, and says so in a live chat's words.

    def caller(self) -> Caller:
        return Caller() if self._is_anonymous() else _MADE_UP

    async def look_up(self, tool: Connector, request: Request) -> Outcome:
        """A case must give the same result each time, and its customer is nobody at the shop."""
        if tool.sample:
            return tool.example()
        self.notes.append(_NO_SAMPLE % {"tool": tool.name})
        return Outcome(Verdict.NOT_REACHED, "The shop could not be reached.")

    def claim(self, number: str) -> None:
        return None

    def ledger_of(self, order: Order) -> list[Refund]:
        return [refund for refund in self._refunds if refund.order_id == order.pk]

    def latest_refunds(self) -> list[Refund]:
        return [row for row in reversed(self._refunds) if row.request_seq or not self._is_anonymous()]

    def _circumstances(self, order: Order) -> Circumstances:
        return Circumstances(
            order,
            self.ledger_of(order),
            self._policy(order.currency),
            RefundSettings(),  # A pause is the state of the desk today, not of the team.
            self.customer_id,
            self.transcript,
            unstored=self._granted_lately(order.currency),
        )

    def _notes_on(self, reasons: list[str]) -> list[str]:
        return reasons

    def _granted_lately(self, currency: str) -> int:
        recent = (
            row for row in self._refunds if self._now - row.moved_at < CUSTOMER_WINDOW and not row.approval_id
        )
        return sum(
            row.amount
            for row in recent
            if row.currency == currency and row.status in (Status.APPROVED, *SENT)
        )

    def _policy(self, currency: str) -> RefundPolicy:
        if policy := RefundPolicy.objects.filter(currency=currency).first():
            policy.daily_cap = None  # It sums other customers' real refunds.
            return policy
        limit = to_minor(STAND_IN_LIMIT, currency)
        self.notes.append(_STOOD_IN % {"currency": currency, "limit": display_amount(limit, currency)})
        return RefundPolicy(currency=currency, order_limit=limit, customer_limit=limit)


def _gives_an_address(entry: Entry) -> bool:
    """A live chat knows an address that a rule has masked, too."""
    return entry.kind == Kind.CUSTOMER and bool(addresses_in(entry.text) or "[email ••••" in entry.text)


def _bare(number: str) -> str:
    return fold(number).strip().removeprefix("#")
