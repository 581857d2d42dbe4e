"""The ledger against Stripe's and a shop's loopback fakes, over HTTP."""

from unittest.mock import patch

import pytest
from django.db import connection, transaction

from support.approvals.actions import decide
from support.conversations.models import Conversation
from support.core.errors import Conflict, Refused
from support.orders.models import Order
from support.orders.stored import stored_orders
from support.refunds import actions, ledger, payout
from support.refunds.balance import refundable
from support.refunds.gateways.base import Declined
from support.refunds.models import Refund
from tests.helpers.clients import fetch
from tests.helpers.desk import browser_of, settle, sweep
from tests.helpers.fake_gateway import Fault
from tests.helpers.services import eventually

from .ledger import APPROVE, ago, raise_by_hand, reasons, request, sent, status, sweep_after_the_lease


def notify(desk, fake, webhook):
    headers, body = webhook
    name = fake.environment["REFUND_GATEWAY"]
    return fetch(f"{desk.url}/api/v1/webhooks/{name}", data=body, headers=headers)[0]


def test_m2_an_approval_whose_wake_up_was_lost_is_paid_by_the_sweeper(desk, stripe):
    refund = request(desk, 800)
    with patch.object(ledger, "wake"):
        decide(refund.approval, APPROVE, by=desk.olga)
    assert status(refund) == "approved"
    sweep()
    assert (status(refund), sent(stripe)) == ("paid", [800_00])


@pytest.mark.parametrize("fault", [Fault.ACT_THEN_DROP, Fault.ERROR_AFTER])
def test_m3_a_payout_whose_answer_was_lost_is_found_even_after_its_key_is_forgotten(desk, remote, fault):
    remote.will(fault)
    refund = raise_by_hand(desk, 100)
    sweep()
    assert (status(refund), bool(refund.problem)) == ("paying", True)
    remote.forget_keys()
    remote.add_payment("pi_other", 1000_00)
    Order.objects.update(payment_ref="pi_other")
    sweep_after_the_lease()
    assert (status(refund), refund.problem, sent(remote)) == ("paid", "", [100_00])
    assert refund.reference == remote.refunds[0].id


def test_nothing_is_sent_again_while_the_look_up_fails(desk, remote):
    remote.will(Fault.UNAVAILABLE)
    remote.will(Fault.RATE_LIMIT, on="find")
    refund = raise_by_hand(desk, 100)
    sweep_after_the_lease()
    assert (status(refund), sent(remote)) == ("paying", [])
    sweep_after_the_lease()
    assert (status(refund), sent(remote)) == ("paid", [100_00])


def test_the_wait_between_attempts_grows_to_a_limit(desk, stripe):
    stripe.chaos = lambda action: Fault.UNAVAILABLE
    refund, waits = raise_by_hand(desk, 100), []
    for _ in range(9):
        status(refund)
        waits.append(round((refund.due_at - ago()).total_seconds(), -1))
        sweep_after_the_lease()
    assert waits == [10, 20, 40, 80, 160, 320, 640, 900, 900]


def test_a_declined_payout_goes_back_to_a_person_and_a_new_try_is_flagged(desk, remote):
    remote.will(Fault.DECLINE)
    chat, refund = desk.request_refund(100)
    chat.until("message", text="Your refund of $100.00 for order ORD-1 could not be paid.")
    assert (status(refund), Conversation.objects.get(pk=chat.id).owner) == ("failed", "queue")
    assert "ORD-1 · Cleo" in browser_of(desk.olga).get("/console/approvals/failed/", follow=True).text
    again = raise_by_hand(desk, 100, pay_by_hand=True)
    assert reasons(again) == ["An earlier refund of $100.00 on this order could not be paid."]
    decide(request(desk, 1).approval, APPROVE, by=desk.omar)
    settle()
    assert Refund.objects.get(pk=refund.pk).needs_follow_up
    decide(again.approval, APPROVE, by=desk.omar)
    assert "No payout has failed" in browser_of(desk.olga).get("/console/approvals/failed/").text
    assert (status(again), again.status_text, sent(remote)) == ("paying", "To pay", [1_00])


def test_webhooks_settle_a_pending_refund_and_a_late_failure_in_any_order(desk, remote):
    remote.will(Fault.PENDING)
    chat, refund = desk.request_refund(100)
    (theirs,) = remote.refunds
    assert (status(refund), refund.reference, refund.problem) == ("paying", theirs.id, "")
    pending = remote.webhook(theirs)
    remote.set_state(theirs, "paid")
    succeeded = remote.webhook(theirs)
    assert [notify(desk, remote, each) for each in (succeeded, pending, succeeded)] == [200] * 3
    sweep_after_the_lease()
    assert status(refund) == "paid"
    remote.set_state(theirs, "failed")
    for each in (remote.webhook(theirs), succeeded):
        notify(desk, remote, each)
    sweep_after_the_lease()
    assert (status(refund), refund.needs_follow_up, len(remote.refunds)) == ("failed", True, 1)
    chat.until("message", refund_status="failed", containing="but it did not go through")
    assert [frame["refund_status"] for frame in chat.frames if "refund" in frame] == [
        "approved",
        "paid",
        "failed",
    ]


def test_a_forged_or_old_webhook_is_refused_and_asks_nothing(desk, remote):
    raise_by_hand(desk, 100)
    (headers, body), calls = remote.webhook(remote.refunds[0]), len(remote.calls)
    for webhook in ((headers, body + b" "), ({}, body), remote.webhook(remote.refunds[0], age=3600)):
        assert notify(desk, remote, webhook) == 400
    assert fetch(f"{desk.url}/api/v1/webhooks/other", data=body)[0] == 404
    sweep_after_the_lease()
    assert len(remote.calls) == calls


def test_a_webhook_that_comes_during_an_attempt_is_not_lost(desk, stripe):
    stripe.will(Fault.ACT_THEN_HANG)
    refund = request(desk, 800)
    decide(refund.approval, APPROVE, by=desk.olga)
    (theirs,) = eventually(lambda: stripe.refunds)
    stripe.set_state(theirs, "failed")
    notify(desk, stripe, stripe.webhook(theirs))
    stripe.release()
    status(refund)
    sweep()
    assert status(refund) == "failed"


def test_an_attempt_that_has_outlived_its_lease_records_nothing(desk, stripe):
    refund = request(desk, 100)
    Refund.objects.update(due_at=ago(seconds=1))
    stale = payout.claim_payout(refund.pk)
    sweep_after_the_lease()
    payout.record_answer(stale, Declined("Too late"))
    assert (status(refund), sent(stripe)) == ("paid", [100_00])


def test_nothing_is_sent_if_the_shop_has_refunded_the_order_since_the_approval(desk, stripe):
    refund = request(desk, 100)
    Order.objects.update(refunded=950_00)
    sweep_after_the_lease()
    assert (status(refund), stripe.calls) == ("failed", [])
    assert "Only $50.00 is left" in refund.problem


def test_a_payment_that_stripe_did_not_take_is_paid_by_hand(desk, stripe):
    Order.objects.update(payment_ref="paypal-7")
    chat, refund = desk.request_refund(100)
    assert (refund.status_text, refund.due_at, stripe.calls) == ("To pay", None, [])
    with pytest.raises(Refused, match="reference"):
        actions.record_payout(refund, " ", by=desk.olga)
    actions.record_payout(refund, "BANK-7", by=desk.olga)
    chat.until("message", refund_status="paid")
    with pytest.raises(Conflict, match="already paid"):
        actions.record_payout(refund, "BANK-8", by=desk.omar)
    assert refund.reference == "BANK-7"


def test_a_payout_is_settled_by_hand_only_once_it_has_long_been_stuck(desk, stripe):
    stripe.will(Fault.ERROR_AFTER)
    refund = raise_by_hand(desk, 100)
    for act in (actions.settle_by_hand, actions.record_failure):
        with pytest.raises(Conflict):
            act(refund, by=desk.olga)
    Refund.objects.update(moved_at=ago(minutes=11), lease_until=ago(seconds=-5))
    with pytest.raises(Conflict, match="being asked right now"):
        actions.settle_by_hand(refund, by=desk.olga)
    Refund.objects.update(lease_until=None)
    actions.settle_by_hand(refund, by=desk.olga)
    calls = len(stripe.calls)
    sweep_after_the_lease()
    assert (status(refund), refund.status_text, len(stripe.calls)) == ("paying", "To pay", calls)
    assert "may have been paid" in refund.problem
    notify(desk, stripe, stripe.webhook(stripe.refunds[0]))
    settle()
    page = browser_of(desk.olga).get(f"/console/approvals/to-pay/{refund.pk}/").text
    assert f"Stripe has paid this: $100.00 ({stripe.refunds[0].id}). Do not pay it again." in page


def test_a_mistyped_payment_fails_at_once_and_can_be_tried_again(desk, stripe):
    Order.objects.filter(number="ORD-1").update(payment_ref="pi_mistyped")
    refund = raise_by_hand(desk, 100)
    assert (refund.status, "Stripe does not know this payment" in refund.problem) == ("failed", True)
    Order.objects.filter(number="ORD-1").update(payment_ref="pi_ord1")
    assert 'value="100.00"' in browser_of(desk.olga).get(f"/console/orders/{refund.order_id}/refund/").text
    decide(raise_by_hand(desk, 100).approval, APPROVE, by=desk.omar)
    settle()
    assert sent(stripe) == [100_00]


def test_a_payout_waits_for_its_own_gateway_when_another_is_chosen(desk, stripe, settings):
    stripe.will(Fault.ACT_THEN_DROP)
    refund, options = raise_by_hand(desk, 100), settings.GATEWAY_OPTIONS
    settings.REFUND_GATEWAY, settings.GATEWAY_OPTIONS = "manual", {}
    sweep_after_the_lease()
    assert (status(refund), "no longer set up" in refund.problem) == ("paying", True)
    settings.GATEWAY_OPTIONS = options
    sweep_after_the_lease()
    assert (status(refund), sent(stripe)) == ("paid", [100_00])


def test_during_an_import_no_payout_starts_and_none_holds_a_thread(desk, stripe):
    stripe.will(Fault.ACT_THEN_DROP)
    in_doubt, unsent = raise_by_hand(desk, 5, "ORD-2"), request(desk, 100)
    Refund.objects.update(due_at=ago(seconds=1))
    with transaction.atomic():
        stored_orders(["ORD-1", "ORD-2"], lock=True)
        ledger.wake_payout(in_doubt.pk), ledger.wake_payout(unsent.pk)
        if connection.vendor == "postgresql":  # On SQLite everything waits for an import.
            assert (status(in_doubt), status(unsent)) == ("paid", "approved")
        Order.objects.filter(number="ORD-1").update(refunded=1000_00)
    sweep_after_the_lease()
    assert (status(in_doubt), status(unsent), sent(stripe)) == ("paid", "failed", [5_00])


@pytest.mark.parametrize("cause", ["paused", "Only $0.00 is left"])
def test_a_payout_is_not_sent_again_under_a_pause_or_over_the_balance(desk, remote, cause):
    remote.will(Fault.UNAVAILABLE)
    refund = raise_by_hand(desk, 400)
    actions.set_paused(cause == "paused", by=desk.olga)
    Order.objects.update(refunded=0 if cause == "paused" else 1000_00)
    sweep_after_the_lease()
    assert (status(refund), cause in refund.problem, sent(remote)) == ("paying", True, [])
    actions.set_paused(False, by=desk.olga)
    Order.objects.update(refunded=400_00)
    sweep_after_the_lease()
    assert (status(refund), refundable(refund.order, [refund])) == ("paid", 200_00)


def test_finance_is_warned_if_the_shop_has_refunded_while_a_refund_waited_to_be_paid(desk):
    refund, olga = raise_by_hand(desk, 400, pay_by_hand=True), browser_of(desk.olga)
    Order.objects.update(refunded=400_00)
    page = olga.get(f"/console/approvals/to-pay/{refund.pk}/").text
    assert ("do not pay it again" in page, "<strong>$600.00</strong>" in page) == (True, True)
    assert "Check before you pay it" in olga.get("/console/ledger/").text
    actions.record_payout(refund, "It was this one", by=desk.olga)
    assert refundable(Order.objects.get(number="ORD-1"), [refund]) == 600_00
