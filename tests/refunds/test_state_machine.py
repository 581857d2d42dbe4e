"""Any order of requests, decisions, imports, faults and crashes keeps the ledger's three promises."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import count
from unittest.mock import patch
from uuid import uuid4

from django.contrib.auth.models import User
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from support.approvals.actions import Decision, decide, expire
from support.approvals.models import Approval, ApproverLimit
from support.conversations.models import Customer
from support.core.errors import Refused
from support.orders.models import Order
from support.refunds import actions, ledger, payout, requests
from support.refunds.balance import refunded_elsewhere
from support.refunds.decisions import withdraw_refund
from support.refunds.gateways.base import Declined, NoAnswer, Receipt
from support.refunds.models import COUNTED, Refund
from support.refunds.reconciling import stuck_refunds
from tests.helpers.desk import add_order, staff

from .ledger import ago, request, set_policy

TOTAL, AUTOMATIC, TWO_ABOVE, JUNIOR = 1000_00, 300_00, 600_00, 350_00
AMOUNTS = st.sampled_from([1, 100, 300, 301, 500, 601, 900])
ATTEMPTS = st.tuples(
    st.permutations(range(4)), st.lists(st.sampled_from([None, 700, 800, 300]), min_size=4)
).map(lambda drawn: list(zip(*drawn, strict=False)))
"""Each person tries to approve, in some order, and for what is on the table or another amount."""
PICK = st.integers(0, 5)
SERIAL = count()


class Killed(BaseException):
    """As SIGKILL, it lets no handler run."""


class NaiveGateway:
    """It honours no idempotency key and no balance, so every mistake of the ledger's is paid out."""

    def __init__(self):
        self.books, self.fault, self.sendings = {}, None, Counter()

    def pay(self, payout):
        if self.fault in ("unreachable", "declined"):
            raise Declined("No.") if self.fault == "declined" else NoAnswer("Timeout.")
        self.sendings[payout.key] += 1
        state = "pending" if self.fault == "pending" else "paid"
        self.books[payout.key] = Receipt(
            state, f"re_{payout.key}", payout.amount, payout.currency, payout.key
        )
        if self.fault in ("answer lost", "killed"):
            raise Killed if self.fault == "killed" else NoAnswer("Timeout.")
        return self.books[payout.key]

    def find(self, payout):
        if self.fault == "unreachable":
            raise NoAnswer("Timeout.")
        return self.books.get(payout.key)


class Ledger(RuleBasedStateMachine):
    desk = people = gateway = reached = None

    @initialize(amount=st.sampled_from([900, 500, 100]), attempts=ATTEMPTS)
    def new_customer(self, amount, attempts):
        serial = next(SERIAL)
        customer = Customer.objects.create(external_id=f"machine-{serial}")
        self.orders = [add_order(customer, f"M-{serial}-{number}", TOTAL) for number in range(2)]
        self.rows = Refund.objects.filter(order__customer=customer).order_by("created_at")
        self.gateway.__init__()
        self.shops_own, self.approvals = Counter(), {}
        """What the test itself has seen accepted: for each refund, the amount and who approved it."""
        # Or few runs would get as far as a payout.
        self.ask(0, amount, by_hand=False)
        self.approve(0, attempts)

    def pick(self, index, *statuses):
        rows = list(self.rows.filter(status__in=statuses).select_related("approval"))
        return rows[index % len(rows)] if rows else None

    @rule(order=st.integers(0, 1), amount=AMOUNTS, by_hand=st.booleans())
    def ask(self, order, amount, by_hand):
        with suppress(Refused):
            if by_hand:
                requests.raise_refund(
                    self.orders[order], Decimal(amount), "Why", by=self.people[0], key=uuid4()
                )
            else:
                request(self.desk, amount, self.orders[order].number)

    @rule(index=PICK, attempts=ATTEMPTS)
    def approve(self, index, attempts):
        for person, amount in attempts if (refund := self.pick(index, "flagged")) else ():
            with suppress(Refused):
                approval = decide(
                    refund.approval, Decision(True, amount and str(amount)), by=self.people[person]
                )
                before, people = self.approvals.get(refund.pk, (None, set()))
                people = people if before == approval.amount else set()
                self.approvals[refund.pk] = (approval.amount, people | {self.people[person]})

    @precondition(lambda self: self.rows.exclude(approval=None).exists())
    @rule(index=PICK, how=st.sampled_from(["reject", "withdraw", "expire"]))
    def close(self, index, how):
        rows = list(
            self.rows.exclude(approval=None).reverse()
        )  # In any state: a late one must change nothing.
        refund = rows[index % len(rows)]
        with suppress(Refused):
            if how == "reject":
                decide(refund.approval, Decision(False), by=self.people[1])
            elif how == "withdraw":
                withdraw_refund(refund.conversation_id, refund.pk)
            else:
                Approval.objects.filter(pk=refund.approval_id).update(expires_at=ago(seconds=1))
                expire(refund.approval_id)

    @rule(
        faults=st.lists(
            st.sampled_from([None, "unreachable", "answer lost", "killed", "declined", "pending"]),
            min_size=1,
            max_size=2,
        )
    )
    def run_payouts(self, faults):
        """Every lease has lapsed, and the task comes for every row, whatever its state."""
        for self.gateway.fault in faults:
            self.rows.exclude(due_at=None).update(due_at=ago(seconds=1), lease_until=None)
            for pk in self.rows.values_list("pk", flat=True):
                with suppress(Killed):
                    payout.pay_refund(pk)

    @precondition(lambda self: self.gateway.books)
    @rule(index=PICK, state=st.sampled_from(["paid", "failed"]))
    def gateway_moves_on(self, index, state):
        receipt = list(self.gateway.books.values())[index % len(self.gateway.books)]
        if receipt.state != "failed":
            self.gateway.books[receipt.key] = replace(receipt, state=state)
        actions.ask_gateway_now(Refund.objects.get(pk=receipt.key))

    @rule(index=st.integers(0, 1), own=st.sampled_from([0, 50_00, 300_00, TOTAL]))
    def shop_refunds_and_is_imported(self, index, own):
        """It knows what has really gone out, but not what we have approved."""
        order = self.orders[index]
        self.shops_own[order] += min(own, TOTAL - self.shops_own[order] - self.paid_out(order))
        Order.objects.filter(pk=order.pk).update(refunded=self.shops_own[order] + self.paid_out(order))

    def paid_out(self, order):
        keys = set(order.refunds.values_list("pk", flat=True))
        return sum(
            each.amount for key, each in self.gateway.books.items() if key in keys and each.state != "failed"
        )

    @invariant()
    def never_over_the_balance(self):
        for order in self.orders:
            assert self.paid_out(order) + self.shops_own[order] <= TOTAL
            assert sum(row.amount for row in order.refunds.filter(status__in=COUNTED)) <= TOTAL

    @invariant()
    def our_payouts_count_once(self):
        for order in Order.objects.filter(pk__in=[order.pk for order in self.orders]):
            rows = list(order.refunds.all())
            # While the gateway's word is out, or after a failure, the shop's figure is open to two readings.
            if not {row.status for row in rows} & {"paying", "failed"} and not self.has_failure():
                assert refunded_elsewhere(order, rows) == self.shops_own[order]

    def has_failure(self):
        return any(receipt.state == "failed" for receipt in self.gateway.books.values())

    @invariant()
    def note_what_is_reached(self):
        self.reached.update(self.rows.values_list("status", flat=True))

    @invariant()
    def never_twice(self):
        assert set(self.gateway.sendings.values()) <= {1}

    @invariant()
    def never_unapproved(self):
        automatic = 0
        for row in self.rows.filter(pk__in=self.gateway.books):
            receipt = self.gateway.books[row.pk]
            assert row.status in ("paying", "paid") or receipt.state == row.status == "failed"
            if row.approval_id is None:
                automatic += receipt.amount * (receipt.state != "failed")
                continue
            amount, people = self.approvals[row.pk]
            assert (receipt.amount, row.raised_by in people) == (amount, False)
            assert amount <= JUNIOR or self.people[2] not in people
            if amount > TWO_ABOVE:
                assert len(people - {self.people[3]}) >= 2
                self.reached["two approvers"] += 1
        assert automatic <= AUTOMATIC

    def teardown(self):
        """And nothing is lost: once the gateway is well, the ledger comes to agree with it."""
        if not hasattr(self, "rows"):
            return
        self.run_payouts([None])
        self.never_twice(), self.never_unapproved()
        for row in self.rows:
            state = getattr(self.gateway.books.get(row.pk), "state", None)
            expected = {"paid": {"paid"}, "pending": {"paying"}, "failed": {"failed"}}
            if "not sent again" in row.problem:  # It waits for a person, on the Ledger page.
                assert (state, row in stuck_refunds()) == (None, True)
                continue
            assert row.status in expected.get(
                state, {"flagged", "rejected", "expired", "withdrawn", "failed"}
            )


def test_the_ledger_is_never_over_the_balance_never_unapproved_and_never_pays_twice(desk):
    set_policy(order_limit=AUTOMATIC, customer_limit=AUTOMATIC, two_approvers_above=TWO_ABOVE)
    junior = staff("June", "approver")
    ApproverLimit.objects.create(approver=junior, currency="USD", amount=JUNIOR)
    desk.api("approver")
    Ledger.people = [desk.olga, desk.omar, junior, User.objects.get(api_keys__isnull=False)]
    Ledger.desk, Ledger.gateway, Ledger.reached = desk, NaiveGateway(), Counter()
    with patch.object(ledger, "wake"), patch.object(payout, "gateway_named", lambda name: Ledger.gateway):
        run_state_machine_as_test(
            Ledger, settings=hypothesis_settings(max_examples=40, stateful_step_count=25)
        )
    assert Ledger.reached.keys() >= {"two approvers", "paid", "failed"}, (
        "The runs were too shallow to show much"
    )
