"""Each race runs twice: as built, and as a control without row locks, where the fault must show.

SQLite has no row locks to drop: its transactions take turns, so there the control is safe too.
"""

from functools import partial

import pytest
from django.db import transaction

from support.approvals.actions import Decision, decide
from support.approvals.models import Approval
from support.conversations import log
from support.refunds import payout
from support.refunds.decisions import withdraw_refund, withdraw_waiting
from support.refunds.models import Refund
from tests.helpers.desk import add_order
from tests.helpers.fake_gateway import Fault
from tests.helpers.races import race

from .ledger import APPROVE, REJECT, ago, request, sent, set_policy, status

READ_APPROVAL = "support.approvals.actions._read"


@pytest.mark.parametrize("second", [APPROVE, REJECT])
def test_m1_of_two_decisions_one_stands_and_the_other_is_told_whose(desk, stripe, run, second):
    refund = request(desk, 800)
    (winner,), (refusal,) = run(
        partial(decide, refund.approval, APPROVE, by=desk.olga),
        partial(decide, refund.approval, second, by=desk.omar),
        pause_after=READ_APPROVAL,
    )
    # Without the locks, only the ledger's conditional update stops the second, which learns no name.
    assert str(refusal).startswith(f"{winner.decided_by.first_name} has already") == run.is_safe
    assert sent(stripe) == ([800_00] if winner.status == "approved" else [])


def test_two_approvers_at_once_both_count(desk, run):
    set_policy(two_approvers_above=700_00)
    refund = request(desk, 800)
    run(
        *(partial(decide, refund.approval, APPROVE, by=who) for who in (desk.olga, desk.omar)),
        pause_after=READ_APPROVAL,
    )
    assert status(refund) == ("paid" if run.is_safe else "flagged")


def test_m10_of_two_changes_to_the_same_amount_one_is_refused(desk, run):
    set_policy(two_approvers_above=700_00)
    refund = request(desk, 900)
    _, refusals = run(
        partial(decide, refund.approval, Decision(True, "850", "900"), by=desk.olga),
        partial(decide, refund.approval, Decision(True, "800", "900"), by=desk.omar),
        pause_after=READ_APPROVAL,
    )
    assert (len(refusals), status(refund)) == (int(run.is_safe), "flagged")


def test_a_first_approval_cannot_revive_a_withdrawn_request(desk, run):
    set_policy(two_approvers_above=700_00)
    refund = request(desk, 900)
    run(
        partial(decide, refund.approval, APPROVE, by=desk.olga),
        partial(withdraw_refund, refund.conversation_id, refund.pk),
        pause_after="support.approvals.actions.standing_first_approver",
    )
    assert (status(refund), Approval.objects.get().status) == (
        "withdrawn",
        "withdrawn" if run.is_safe else "waiting",
    )


@pytest.mark.parametrize(("policy", "other"), [({}, "ORD-2"), ({"daily_cap": 500_00}, "ORD-9")])
def test_m7_two_requests_cannot_both_fit_under_a_limit(desk, run, policy, other):
    set_policy(**policy, order_limit=500_00)
    calls = [partial(request, desk, 400, number) for number in ("ORD-1", other)]
    refunds, _ = run(*calls, pause_after="support.refunds.requests.assess")
    assert sorted(refund.status for refund in refunds) == [
        "approved",
        "flagged" if run.is_safe else "approved",
    ]


def test_two_requests_cannot_both_fit_in_the_balance(desk, run):
    add_order(desk.cleo, "ORD-3", currency="EUR")  # With no policy to lock, it is the order's lock alone.
    refunds, _ = run(
        *[partial(request, desk, 600, "ORD-3")] * 2, pause_after="support.refunds.requests.assess"
    )
    assert len(refunds) == (1 if run.is_safe else 2)


def test_two_chats_that_withdraw_each_others_requests_do_not_deadlock(desk):
    def withdraw_in(conversation_id):
        with transaction.atomic():
            return withdraw_waiting(log.lock_conversation(conversation_id), desk.order, request_seq=9)

    calls = [partial(withdraw_in, request(desk, amount).conversation_id) for amount in (600, 300)]
    _, refusals = race(calls, pause_after="support.conversations.log.lock_conversation")
    assert {refusal.code for refusal in refusals} <= {"busy", "nothing_waiting"}
    assert len(set(Refund.objects.values_list("status"))) == 1


def test_m9_a_task_that_comes_twice_reaches_the_gateway_once(desk, stripe, run):
    stripe.will(Fault.UNAVAILABLE)
    refund = request(desk, 100)
    Refund.objects.update(due_at=ago(seconds=1))
    payout.pay_refund(refund.pk)
    Refund.objects.update(due_at=ago(seconds=1))
    claims, _ = run(
        *[partial(payout.claim_payout, refund.pk)] * 2, pause_after="support.refunds.payout._timeout"
    )
    assert len(list(filter(None, claims))) == (1 if run.is_safe else 2)
