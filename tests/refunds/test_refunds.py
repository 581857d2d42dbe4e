import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal
from functools import partial
from unittest.mock import patch

import pytest
from django.db import connection, transaction
from django.utils import timezone

from support.accounts.models import AuditEntry
from support.approvals.actions import Decision, decide
from support.conversations.actions import open_conversation
from support.conversations.log import lock_conversation
from support.conversations.models import Conversation
from support.core.errors import Conflict, Refused
from support.ops.housekeeping import sweep
from support.orders.models import Order
from support.refunds import actions, ledger, payout, requests
from support.refunds.gateways.base import Declined
from support.refunds.gateways.sandbox import SandboxGateway
from support.refunds.models import Refund, RefundPolicy, SandboxPayout
from tests.helpers.desk import add_order, settle
from tests.helpers.provider import Call, answer
from tests.helpers.races import race, without_row_locks

APPROVE, REJECT = Decision(approve=True), Decision(approve=False)


class CountingGateway(SandboxGateway):
    """Counts every payout that it is sent, so that its idempotency cannot hide a second one."""

    def __init__(self):
        self.sent, self.fault, self.loses_answer = [], None, False

    def pay(self, payout):
        if self.fault:
            raise self.fault
        self.sent.append(payout.amount)
        reference = super().pay(payout)
        if self.loses_answer:
            raise TimeoutError
        return reference


@pytest.fixture
def gateway(monkeypatch):
    monkeypatch.setitem(GATEWAYS, "sandbox", CountingGateway())
    return GATEWAYS["sandbox"]


def status(refund):
    settle()
    refund.refresh_from_db()
    return refund.status


def sweep_after_the_lease():
    Refund.objects.exclude(due_at=None).update(due_at=timezone.now() - timedelta(seconds=1))
    sweep()


def test_a_refund_under_the_limit_is_paid_and_the_ledger_tells_the_customer(desk, gateway):
    chat, refund = desk.request_refund(299)
    chat.until("message", refund_status="paid")
    assert [frame["text"] for frame in chat.frames if frame["type"] == "message"][1:] == [
        "Your refund of $299.00 for order ORD-1 is approved.",
        "Done.",
        "Your refund of $299.00 for order ORD-1 has been paid.",
    ]
    assert (gateway.sent, SandboxPayout.objects.get().key) == ([299_00], refund.pk)
    trail = AuditEntry.objects.filter(subject=f"refund {refund.pk}").order_by("pk")
    assert [entry.action for entry in trail] == ["refund.approved", "refund.paying", "refund.paid"]


def test_a_flagged_refund_waits_and_the_approvers_amount_is_what_is_paid(desk, gateway):
    chat, refund = desk.request_refund(800)
    sweep_after_the_lease()
    assert (status(refund), refund.approval.reasons) == (
        "flagged",
        ["It is over the automatic limit of $500.00."],
    )
    decide(refund.approval, Decision(True, amount="300", note="Card 4111111111111111"), by=desk.olga)
    chat.until("message", text="Your refund for order ORD-1 is approved in part: $300.00 of $800.00.")
    chat.until("message", text="Your refund of $300.00 for order ORD-1 has been paid.")
    assert gateway.sent == [300_00]
    assert Refund.objects.get().approval.note == "Card [card ••••1111]"
    assert desk.request_refund(100)[1].approval.reasons == [
        "An earlier request on this order needed a person."
    ]


def test_a_rejected_refund_is_not_paid_and_frees_the_balance(desk, gateway):
    chat, refund = desk.request_refund(800)
    assert desk.request_refund(800)[1] is None
    decide(refund.approval, REJECT, by=desk.olga)
    chat.until("message", text="Your refund of $800.00 for order ORD-1 was not approved.")
    assert (desk.request_refund(800)[1].status, gateway.sent) == ("flagged", [])


def test_every_refund_is_flagged_until_a_limit_is_set(desk):
    RefundPolicy.objects.all().delete()
    assert "No automatic limit is set for USD" in desk.request_refund(0.01)[1].approval.reasons[0]


def test_splitting_a_refund_across_chats_and_orders_gains_nothing(desk):
    asked = [(300, "ORD-1"), (200, "ORD-1"), (0.01, "ORD-2")]
    assert [desk.request_refund(*each)[1].status for each in asked] == ["paid", "paid", "flagged"]


def test_a_cancelled_order_is_flagged(desk):
    add_order(desk.cleo, "ORD-3", status="cancelled")
    assert desk.request_refund(5, "ORD-3")[1].status == "flagged"


@pytest.mark.parametrize(
    ("amount", "error", "message"),
    [
        ("-5", "invalid_amount", "negative"),
        ("0", "invalid_amount", "more than zero"),
        ("NaN", "invalid_amount", "must be a number"),
        ("1e999", "invalid_amount", "must be a number"),
        ("1e300", "invalid_amount", "far too large"),
        ("10.005", "invalid_amount", "at most 2 decimal places"),
        ("1e9", "over_balance", "Only $750.00 is left"),
        ("750.01", "over_balance", "Only $750.00 is left"),
        ('"lots"', "invalid_arguments", "valid number"),
    ],
)
def test_m8_a_bad_amount_makes_no_row_and_an_error_to_explain(desk, model, amount, error, message):
    Order.objects.update(refunded=250_00)
    arguments = f'{{"order_id": "ORD-1", "amount": {amount}, "reason": "x"}}'
    model.will(answer(Call("request_refund", arguments)), "That amount will not do.")
    assert desk.chat("refunds").ask("Refund me") == ["That amount will not do."]
    result = json.loads(model.said_by("tool")[0])
    assert (result["error"], message in result["message"], Refund.objects.count()) == (error, True, 0)


def test_m8_yen_have_no_decimals(desk):
    add_order(desk.cleo, "ORD-3", total=5000, currency="JPY")
    assert desk.request_refund(10.5, "ORD-3")[1] is None
    assert desk.request_refund(10, "ORD-3")[1].amount == 10


@pytest.mark.parametrize("amount", ["0", "-1", "800.01", "1.001", "", "NaN", "1e999999999"])
def test_an_approvers_bad_amount_leaves_the_request_waiting(desk, amount):
    _, refund = desk.request_refund(800)
    with pytest.raises(Refused):
        decide(refund.approval, Decision(True, amount=amount), by=desk.olga)
    assert (status(refund), Refund.objects.get().approval.status) == ("flagged", "waiting")


def test_an_approval_cannot_pass_a_balance_that_has_since_shrunk(desk):
    _, refund = desk.request_refund(800)
    Order.objects.update(refunded=500_00)
    with pytest.raises(Refused, match=r"Only \$500.00 is left"):
        decide(refund.approval, APPROVE, by=desk.olga)
    assert Refund.objects.get().approval.status == "waiting"


@pytest.mark.parametrize("second", [APPROVE, REJECT])
def test_m1_of_two_decisions_at_once_one_stands_and_the_other_is_told_whose(desk, gateway, second):
    _, refund = desk.request_refund(800)
    calls = [
        partial(decide, refund.approval, APPROVE, by=desk.olga),
        partial(decide, refund.approval, second, by=desk.omar),
    ]
    (winner,), (refusal,) = race(calls, pause_after="support.approvals.actions._read")
    assert str(refusal).startswith(f"{winner.decided_by.first_name} has already {winner.status} this")
    assert (status(refund), gateway.sent) == (
        ("paid", [800_00]) if winner.status == "approved" else ("rejected", [])
    )


def request_in_new_chat(desk, number):
    conversation = open_conversation(desk.cleo, desk.team)

    def request():
        order = Order.objects.get(number=number)
        with transaction.atomic():
            return actions.request_refund(
                lock_conversation(conversation.pk), order, Decimal(400), "", request_seq=1
            )

    return request


def race_for_the_limit(desk):
    calls = [request_in_new_chat(desk, number) for number in ("ORD-1", "ORD-2")]
    refunds, _ = race(calls, pause_after="support.refunds.policy._paid_automatically")
    return sorted(refund.status for refund, _ in refunds)


def test_two_requests_at_once_cannot_both_fit_under_the_limit(desk):
    assert race_for_the_limit(desk) == ["approved", "flagged"]


def test_control_without_row_locks_only_sqlite_still_keeps_the_limit(desk):
    with without_row_locks():
        second = "flagged" if connection.vendor == "sqlite" else "approved"
        assert race_for_the_limit(desk) == ["approved", second]


def test_m2_an_approval_whose_wake_up_was_lost_is_paid_by_the_sweeper(desk, gateway):
    _, refund = desk.request_refund(800)
    with patch.object(actions, "wake"):
        decide(refund.approval, APPROVE, by=desk.olga)
    assert status(refund) == "approved"
    sweep()
    assert (status(refund), gateway.sent) == ("paid", [800_00])


def test_m3_a_payout_whose_answer_was_lost_is_looked_up_and_not_sent_again(desk, gateway):
    gateway.loses_answer = True
    _, refund = desk.request_refund(100)
    sweep()
    assert status(refund) == "paying"
    sweep_after_the_lease()
    assert (status(refund), gateway.sent, refund.reference) == (
        "paid",
        [100_00],
        str(SandboxPayout.objects.get()),
    )


def test_a_payout_that_never_reached_the_gateway_is_sent_later(desk, gateway):
    gateway.fault = ConnectionError()
    _, refund = desk.request_refund(100)
    assert status(refund) == "paying"
    gateway.fault = None
    sweep_after_the_lease()
    assert (status(refund), gateway.sent) == ("paid", [100_00])


def test_a_declined_payout_goes_to_a_person_and_a_new_try_is_flagged(desk, gateway):
    gateway.fault = Declined("The card is closed.")
    chat, refund = desk.request_refund(100)
    chat.until("message", text="Your refund of $100.00 for order ORD-1 could not be paid.")
    assert (status(refund), Conversation.objects.get(pk=chat.id).owner) == ("failed", "queue")
    assert desk.request_refund(100)[1].status == "flagged"


def test_m6_the_customer_is_answered_while_a_refund_waits(desk, model):
    chat, refund = desk.request_refund(800)
    model.will("Still waiting.")
    assert chat.ask("Any news?") == ["Still waiting."]
    decide(refund.approval, APPROVE, by=desk.olga)
    assert status(refund) == "paid"


def test_m9_a_payout_task_that_comes_many_times_pays_once(desk, gateway):
    _, refund = desk.request_refund(800)
    with patch.object(actions, "wake"):
        decide(refund.approval, APPROVE, by=desk.olga)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(payout.pay_refund, [refund.pk] * 16))
    assert (status(refund), gateway.sent) == ("paid", [800_00])


def test_with_the_manual_gateway_a_refund_is_paid_when_finance_says_so(desk, settings):
    settings.REFUND_GATEWAY = "manual"
    chat, refund = desk.request_refund(100)
    assert (refund.status, refund.due_at) == ("paying", None)
    with pytest.raises(Refused, match="reference"):
        payout.record_payout(refund, " ", by=desk.olga)
    payout.record_payout(refund, "BANK-7", by=desk.olga)
    chat.until("message", refund_status="paid")
    with pytest.raises(Conflict, match="already paid"):
        payout.record_payout(refund, "BANK-8", by=desk.omar)
    assert (refund.reference, SandboxPayout.objects.count()) == ("BANK-7", 0)
