from uuid import uuid4

import pytest
from django.core.management import CommandError
from django.test import override_settings

from support.approvals.actions import Decision, decide
from support.approvals.models import Approval
from support.conversations.actions import open_conversation
from support.conversations.models import Conversation
from support.core.errors import Refused
from support.refunds.actions import record_payout, set_paused
from support.refunds.models import Difference, RefundSettings
from support.refunds.reconciling import note_difference
from support.refunds.restoring import HELD, MAY_BE_PAID
from tests.backup.installs import command, empty_the_install
from tests.helpers.desk import add_order, browser_of
from tests.helpers.fake_stripe import FakeStripe

from .ledger import APPROVE, ago, raise_by_hand, reasons, request, sent, status, sweep_after_the_lease


def test_m11_nothing_that_was_paid_after_a_backup_is_paid_again(desk, connect, tmp_path):
    for number in range(3, 7):
        add_order(desk.cleo, f"ORD-{number}")
    stripe = connect(FakeStripe)
    automatic, flagged, unpaid = request(desk, 10), request(desk, 800, "ORD-2"), request(desk, 600, "ORD-3")
    to_pay = raise_by_hand(desk, 20, "ORD-4", pay_by_hand=True)
    by_hand = raise_by_hand(desk, 700, "ORD-5", pay_by_hand=True)
    Approval.objects.filter(refund=unpaid).update(expires_at=ago(days=1))
    Conversation.objects.update(mail_due_at=ago(days=1))
    in_a_turn = Conversation.objects.filter(pk=open_conversation(desk.cleo, desk.team).pk)
    in_a_turn.update(turn_due=True, lease_until=ago(days=-1))
    command("backup", path := tmp_path / "a.backup")

    Approval.objects.update(expires_at=ago(days=-1))
    decide(flagged.approval, Decision(True, amount="750"), by=desk.olga)
    record_payout(to_pay, "Bank transfer 1", by=desk.olga)
    request(desk, 30, "ORD-6")
    sweep_after_the_lease()
    stripe.add_payment("pi_of_a_newer_order", 50_00)
    stripe.add_refund("pi_of_a_newer_order", 7_00, uuid4())
    assert sorted(paid := sent(stripe)) == [7_00, 10_00, 30_00, 750_00]
    stripe.forget_keys()  # As Stripe does after a day, so that sending again would pay again.

    empty_the_install()
    said = command("restore", path)
    assert ("may have been paid since: 5" in said, "olga, omar" in said) == (True, True)
    assert not Conversation.objects.exclude(mail_due_at=None).exists()
    assert (in_a_turn.get().owner, in_a_turn.get().turn_due) == ("queue", False)
    with pytest.raises(Refused, match="has not been compared"):
        set_paused(False, by=desk.olga)
    ledger = browser_of(desk.olga).get("/console/ledger/").text
    assert all(words in ledger for words in ("No payout is sent", "held since the restore will go out"))
    for _ in range(2):
        sweep_after_the_lease()
    assert list(map(status, (automatic, flagged, unpaid))) == ["paid", "paid", "flagged"]
    assert (flagged.amount, flagged.approval.status) == (750_00, "approved")
    assert (status(to_pay), to_pay.problem) == ("paying", MAY_BE_PAID)
    assert (status(by_hand), reasons(by_hand)[0]) == ("flagged", MAY_BE_PAID)
    with pytest.raises(Refused, match=r"Only \$970.00 is left"):
        request(desk, 1000, "ORD-6")
    assert "It has already been paid." in Difference.objects.get().text
    for each in (unpaid, by_hand):
        decide(each.approval, APPROVE, by=desk.omar)
    assert (status(unpaid), unpaid.problem, sent(stripe)) == ("approved", HELD, paid)

    with (
        override_settings(REFUND_GATEWAY="manual", GATEWAY_OPTIONS={}),
        pytest.raises(CommandError, match="Mend or note each difference"),
    ):
        command("refunds", "resume")
    assert "“stripe”, which is not set up here" in Difference.objects.get().text
    with pytest.raises(CommandError, match="Mend or note each difference"):
        command("refunds", "resume")
    note_difference(Difference.objects.get(), by=desk.olga)
    command("refunds", "resume")
    sweep_after_the_lease()
    assert (status(unpaid), sent(stripe)) == ("paid", [*paid, 600_00])
    assert (status(by_hand), by_hand.problem) == ("paying", MAY_BE_PAID)
    assert not RefundSettings.current().is_paused
