import json

import pytest
from django.contrib.auth.models import User

from support.accounts.models import AuditEntry
from support.approvals.actions import Decision, decide
from support.approvals.models import Approval, ApproverLimit
from support.core.errors import Conflict, Refused
from support.refunds.models import Refund
from tests.helpers.desk import add_order, browser_of, settle, staff, sweep
from tests.helpers.provider import call
from tests.helpers.provider import refund as asks_for

from .ledger import APPROVE, REJECT, ago, raise_by_hand, reasons, request, sent, set_policy, status


@pytest.fixture
def large(desk, stripe):
    """A request for 900 where more than 700 needs two."""
    set_policy(two_approvers_above=700_00)
    return request(desk, 900)


def test_a_large_refund_needs_two_different_people(desk, stripe, large):
    assert reasons(large)[-1] == "Refunds of over $700.00 on one order need two approvers."
    assert (
        decide(large.approval, Decision(True, note="Photo seen", message="Sorry!"), by=desk.olga).status
        == "waiting"
    )
    with pytest.raises(Conflict, match="You have already approved this"):
        decide(large.approval, APPROVE, by=desk.olga)
    assert (status(large), sent(stripe)) == ("flagged", [])
    said = large.conversation.events.filter(kind="operator").values_list("author", "text")
    assert not said.exists()
    approval = decide(large.approval, Decision(True, note="Agreed"), by=desk.omar)
    assert list(said) == [("Olga", "Sorry!")]
    assert (status(large), sent(stripe)) == ("paid", [900_00])
    assert (approval.approvers, approval.note) == ([desk.olga, desk.omar], "Photo seen\nAgreed")


def test_m10_a_changed_amount_voids_the_first_approval_and_refuses_a_stale_page(desk, stripe, large):
    olga, path = browser_of(desk.olga), f"/console/decisions/{large.approval_id}/approve/"
    drawn = {"amount": "900.00", "expected_amount": "900.00"}
    olga.post(path, drawn)
    assert decide(large.approval, Decision(True, amount="800"), by=desk.omar).approvers == [desk.omar]
    refusal = olga.post(path, drawn).text
    assert "The amount is $800.00, not the one you were shown" in refusal
    assert 'name="expected_amount" value="800.00"' in refusal
    assert (status(large), AuditEntry.objects.get(action="approval.first_voided").details) == (
        "flagged",
        {"of": "olga"},
    )
    olga.post(path, {"amount": "800.00", "expected_amount": "800.00"})
    assert (status(large), sent(stripe)) == ("paid", [800_00])


def test_lowering_below_the_threshold_needs_one_but_the_rest_then_needs_two(desk, stripe, large):
    decide(large.approval, Decision(True, message="You get it all."), by=desk.olga)
    assert decide(large.approval, Decision(True, amount="700"), by=desk.omar).approvers == [desk.omar]
    assert not large.conversation.events.filter(kind="operator").exists()
    settle()
    rest = request(desk, 200)
    decide(rest.approval, APPROVE, by=desk.omar)
    assert (status(large), status(rest), sent(stripe)) == ("paid", "flagged", [700_00])


def test_a_refund_within_the_automatic_limit_still_needs_two_above_the_threshold(desk):
    set_policy(two_approvers_above=10_00)
    assert request(desk, 11).status == "flagged"


@pytest.mark.parametrize("change", [{"is_active": False}, {"groups": None}])
def test_a_first_approver_who_has_lost_the_role_no_longer_counts(desk, large, change):
    decide(large.approval, APPROVE, by=desk.olga)
    desk.olga.groups.clear() if "groups" in change else User.objects.filter(pk=desk.olga.pk).update(**change)
    assert decide(large.approval, APPROVE, by=desk.omar).approvers == [desk.omar]
    assert status(large) == "flagged"


def test_a_service_account_is_never_one_of_two_but_may_reject(desk, large):
    api = desk.api("approver")
    for approvers in ([], ["olga"]):
        code, body = api.post(f"/refunds/{large.pk}/approve")
        assert (code, body["code"], "service account" in body["detail"]) == (422, "not_allowed", True)
        row = api.get(f"/refunds/{large.pk}")[1]
        assert (row["status"], row["approvers"], row["amount"]) == (
            "flagged",
            approvers,
            "850.00" if approvers else "900.00",
        )
        if not approvers:
            decide(large.approval, Decision(True, amount="850"), by=desk.olga)
    assert api.post(f"/refunds/{large.pk}/reject")[1]["status"] == "rejected"


def test_nobody_approves_what_they_raised_not_even_a_superuser(desk):
    root = User.objects.create_superuser("root")
    refund = raise_by_hand(desk, 600, by=root)
    for decision in (APPROVE, Decision(True, amount="1")):
        with pytest.raises(Refused, match="You raised this request"):
            decide(refund.approval, decision, by=root)
    decide(refund.approval, APPROVE, by=desk.omar)
    assert status(refund) == "paid"


def test_a_personal_limit_holds_across_an_orders_requests_and_other_currencies(desk):
    ApproverLimit.objects.create(approver=desk.olga, currency="USD", amount=550_00)
    first = request(desk, 600)
    with pytest.raises(Refused, match=r"over your limit of \$550.00\."):
        decide(first.approval, APPROVE, by=desk.olga)
    decide(first.approval, Decision(True, amount="550"), by=desk.olga)
    settle()
    with pytest.raises(Refused, match=r"counting the \$550.00 that you approved"):
        decide(request(desk, 50).approval, APPROVE, by=desk.olga)
    add_order(desk.cleo, "ORD-3", currency="EUR")
    euros = request(desk, 1, "ORD-3")
    with pytest.raises(Refused, match="no limit in EUR"):
        decide(euros.approval, APPROVE, by=desk.olga)
    decide(euros.approval, REJECT, by=desk.olga)
    assert (status(first), status(euros)) == ("paid", "rejected")


def test_a_request_expires_once_and_its_customer_is_told(desk):
    chat, refund = desk.request_refund(800)
    sweep()
    assert status(refund) == "flagged"
    Approval.objects.update(expires_at=ago(seconds=1))
    sweep(), sweep()
    chat.until("message", refund_status="expired", containing="Please ask again")
    assert (status(refund), refund.conversation.events.filter(kind="refund").count()) == ("expired", 2)
    with pytest.raises(Conflict, match="has expired"):
        decide(refund.approval, APPROVE, by=desk.olga)
    assert request(desk, 1000).status == "flagged"


def withdraw(chat, refund):
    chat.socket.send(json.dumps({"type": "withdraw", "refund": str(refund.pk)}))


def test_a_customer_withdraws_only_their_own_waiting_request(desk):
    chat, refund = desk.request_refund(800)
    stranger = desk.anonymous_chat()
    withdraw(stranger, refund)
    stranger.until("error", code="not_found")
    withdraw(chat, refund), withdraw(chat, refund)
    chat.until("message", text="Your request for $800.00 on order ORD-1 is withdrawn.", refund=str(refund.pk))
    with pytest.raises(Conflict, match="customer has withdrawn"):
        decide(refund.approval, APPROVE, by=desk.olga)
    chat, paid = desk.request_refund(5, "ORD-2")
    withdraw(chat, paid)
    chat.until("error", code="conflict")
    assert (status(refund), status(paid)) == ("withdrawn", "paid")


def test_an_agent_looks_up_refunds_and_withdraws_one_from_an_earlier_chat(desk, model):
    earlier, _ = desk.request_refund(800)
    request(desk, 5, "ORD-9")
    model.will(call("get_refunds"), *[call("withdraw_refund", order_id="ord-1")] * 2, "Done.")
    desk.chat("refunds").ask("Any news? Actually, withdraw it.")
    listed, withdrawn, again = map(json.loads, model.said_by("tool"))
    assert [(row["order_id"], row["amount"], row["status"]) for row in listed["refunds"]] == [
        ("ORD-1", "800.00", "flagged")
    ]
    assert (withdrawn["refunds"][0]["status"], again["error"]) == ("withdrawn", "nothing_waiting")
    earlier.until("message", refund_status="withdrawn")


def test_a_turn_that_withdraws_and_asks_anew_never_withdraws_its_own_request(desk, model):
    chat, _ = desk.request_refund(800)
    withdrawal = call("withdraw_refund", order_id="ORD-1")
    model.will(withdrawal, asks_for("ORD-1", 600), withdrawal, "Done.")
    chat.ask("Make it 600")
    assert dict(Refund.objects.values_list("amount", "status")) == {800_00: "withdrawn", 600_00: "flagged"}


def remind():
    Approval.objects.filter(remind_at__lte=ago(hours=-5)).update(remind_at=ago(seconds=1))
    sweep(), sweep()
    settle()


def test_each_approver_gets_one_reminder_of_what_they_can_decide(desk, mailbox):
    staff("Otto", "operator")
    for user in User.objects.all():
        User.objects.filter(pk=user.pk).update(email=f"{user.username}@example.com")
    request(desk, 800), raise_by_hand(desk, 600, "ORD-2", by=desk.olga)
    sweep()
    settle()
    mailbox.is_down = True
    remind()
    assert mailbox.letters == {}
    mailbox.is_down = False
    remind(), remind()
    assert mailbox.letters.keys() == {"olga@example.com", "omar@example.com"}
    (to_olga,), (to_omar,) = mailbox.letters["olga@example.com"], mailbox.letters["omar@example.com"]
    assert (to_olga.startswith("1 request is waiting"), "ORD-2" in to_olga) == (True, False)
    assert "Refund on ORD-1: $800.00" in to_omar
    assert "Refund on ORD-2: $600.00" in to_omar
    assert "https://desk.example.com/console/approvals/waiting/" in to_omar
