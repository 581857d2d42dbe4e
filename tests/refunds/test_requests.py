import json

import pytest

from support.accounts.models import AuditEntry
from support.approvals.actions import Decision, decide
from support.core.errors import Refused
from support.orders.models import Order
from support.refunds.models import Refund
from tests.helpers.desk import add_order
from tests.helpers.provider import Call, answer

from .ledger import APPROVE, sent, status, sweep_after_the_lease


def test_a_refund_under_the_limit_is_paid_and_the_ledger_tells_the_customer(desk, stripe):
    chat, refund = desk.request_refund(299)
    chat.until("message", refund_status="paid")
    assert [frame["text"] for frame in chat.frames if frame["type"] == "message"][1:] == [
        "Your refund of $299.00 for order ORD-1 is approved.",
        "Done.",
        "Your refund of $299.00 for order ORD-1 has been paid.",
    ]
    assert [(each.key, each.amount) for each in stripe.refunds] == [(refund.pk, 299_00)]
    trail = AuditEntry.objects.filter(subject=f"refund {refund.pk}").order_by("pk")
    assert [entry.action for entry in trail] == ["refund.approved", "refund.paying", "refund.paid"]


def test_m5_the_approvers_amount_is_paid_and_asking_again_is_flagged(desk, stripe):
    chat, refund = desk.request_refund(800)
    sweep_after_the_lease()
    assert (status(refund), refund.approval.reasons) == (
        "flagged",
        ["It is over the automatic limit of $500.00 an order."],
    )
    decide(refund.approval, Decision(True, amount="300", note="Card 4111111111111111"), by=desk.olga)
    chat.until("message", text="Your refund for order ORD-1 is approved in part: $300.00 of $800.00.")
    chat.until("message", text="Your refund of $300.00 for order ORD-1 has been paid.")
    assert sent(stripe) == [300_00]
    assert Refund.objects.get().approval.note == "Card [card ••••1111]"
    assert desk.request_refund(800)[1] is None
    assert desk.request_refund(500)[1].approval.reasons == ["Earlier refunds on this order come to $300.00."]


def test_a_rejected_refund_is_not_paid_and_frees_the_balance(desk, stripe):
    chat, refund = desk.request_refund(800)
    assert desk.request_refund(800)[1] is None
    decide(refund.approval, Decision(False, note="Worn", message="<b>It</b> was worn."), by=desk.olga)
    chat.until("message", text="Your refund of $800.00 for order ORD-1 was not approved.")
    assert (
        chat.until("message", role="operator", author="Olga")["html"]
        == "<p>&lt;b&gt;It&lt;/b&gt; was worn.</p>"
    )
    assert "Worn" not in str(chat.frames)
    assert (desk.request_refund(800)[1].status, sent(stripe)) == ("flagged", [])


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


def test_m6_the_customer_is_answered_while_a_refund_waits(desk, model):
    chat, refund = desk.request_refund(800)
    model.will("Still waiting.")
    assert chat.ask("Any news?") == ["Still waiting."]
    decide(refund.approval, APPROVE, by=desk.olga)
    assert status(refund) == "paid"
