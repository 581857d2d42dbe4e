import pytest
from playwright.sync_api import expect

from support.approvals.actions import decide
from support.approvals.models import Approval
from support.conversations.models import Conversation
from support.refunds.models import Refund
from tests.helpers.browser import logged_in
from tests.helpers.desk import add_order
from tests.helpers.provider import hand_off, refund

from .ledger import APPROVE, ago, request, sent, set_policy

pytestmark = pytest.mark.usefixtures("desk_in_a_browser")


def go_to_next(page):
    """And wait for its socket: to leave one that is still opening is logged as an error."""
    page.evaluate(
        "document.addEventListener('htmx:wsOpen', () => (document.body.dataset.live = ''), {once: true})"
    )
    page.evaluate("delete document.body.dataset.live")
    page.keyboard.press("j")
    expect(page.locator("body[data-live]")).to_be_attached()


def test_the_queue_is_worked_by_keyboard_alone(desk, stripe, open_page):
    set_policy(two_approvers_above=850_00)
    add_order(desk.cleo, "ORD-3", items="2 × Mug\n1 × Lamp")
    large, small, urgent = request(desk, 950), request(desk, 600, "ORD-2"), request(desk, 700, "ORD-3")
    Approval.objects.filter(pk=urgent.approval_id).update(expires_at=ago(hours=-2))
    olga = logged_in(open_page, desk, desk.olga, "/console/approvals/waiting/")
    keys, heading = olga.keyboard, olga.locator("#request h1")
    expect(olga.locator(".row strong")).to_have_text(["$700.00", "$950.00", "$600.00"])
    expect(olga.locator("#order dd p")).to_have_text(["2 × Mug", "1 × Lamp"])

    keys.press("r")
    keys.type("Sorry, it was worn.")
    keys.press("Enter")
    expect(olga.get_by_role("button", name="Reject")).to_be_focused()
    keys.press("Enter")
    expect(heading).to_contain_text("Rejected")
    expect(olga.locator("#thread .operator")).to_contain_text("Sorry, it was worn.")

    go_to_next(olga)
    expect(heading).to_contain_text("$950.00")
    omar = logged_in(open_page, desk, desk.omar, f"/console/approvals/waiting/{large.pk}/")
    keys.press("e")
    keys.type("900")
    keys.press("Escape"), keys.press("R")
    keys.type("Less the postage.")
    keys.press("Enter"), keys.press("Enter")
    expect(omar.locator("#request")).to_contain_text("1 of 2. Olga has approved $900.00")
    omar.get_by_role("button", name="Approve").click()
    expect(omar.locator("#flash")).to_contain_text("The amount is $900.00, not the one you were shown")
    expect(omar.get_by_label("Amount")).to_have_value("900.00")
    assert sent(stripe) == []
    omar.get_by_role("button", name="Approve").click()
    expect(heading).to_contain_text("Paid")

    go_to_next(olga)
    expect(heading).to_contain_text("$600.00")
    expect(olga.get_by_role("button", name="Approve")).not_to_be_focused()
    keys.press("t"), keys.press("Enter")
    expect(olga.locator("#header")).to_contain_text("You are answering")
    assert (sent(stripe), Conversation.objects.get(operator=desk.olga)) == ([900_00], small.conversation)


def test_an_operator_raises_a_refund_on_a_phone_and_a_colleague_approves_it(desk, stripe, open_page):
    olga = logged_in(open_page, desk, desk.olga, "/console/ledger/")
    olga.set_viewport_size({"width": 360, "height": 740})
    olga.get_by_label("Order ID").fill("#ord-2")
    olga.get_by_role("button", name="Find the order").click()
    olga.get_by_label("Amount").fill("600")
    olga.get_by_label("Reason").fill("Phoned in")
    olga.get_by_role("button", name="Raise the refund").dblclick()
    expect(olga.locator("#request")).to_contain_text(
        "You raised this request, so someone else must approve it."
    )
    assert olga.evaluate("document.documentElement.scrollWidth") == 360
    decide(Refund.objects.get().approval, APPROVE, by=desk.omar)
    expect(olga.locator("#request h1")).to_contain_text("Paid")


def test_a_visitor_asks_with_the_orders_address_and_then_withdraws(desk, model, open_page):
    page = open_page(f"{desk.url}/chat/")
    model.will(hand_off("refunds"), refund("ORD-1", 20), "It waits.")
    page.get_by_label("Message").fill("Refund 20 on ORD-1, cleo@example.com")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Withdraw").click()
    page.get_by_role("button", name="Yes, withdraw it").click()
    expect(page.locator("#log")).to_contain_text("Your request for $20.00 on order ORD-1 is withdrawn.")
    page.reload()
    expect(page.locator("#log")).to_contain_text("is withdrawn.")
    expect(page.get_by_role("button", name="Withdraw")).to_have_count(0)
