"""The console in Chromium, with the customer in a second browser where both sides matter."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from support.conversations import actions, labels, ownership
from support.conversations.models import Event
from support.desk.models import CannedReply
from support.desk.presence import note_presence
from tests.helpers.browser import PHONE, assert_accessible, is_live, logged_in
from tests.helpers.provider import answer, call
from tests.helpers.queue import change, queued, row
from tests.helpers.relay import Relay
from tests.refunds.ledger import ago, request
from tests.tickets.opening import add_ticket

pytestmark = pytest.mark.usefixtures("desk_in_a_browser")

LISTEN = """() => {
    window.neverReloaded = true;
    window.heard = [];
    OscillatorNode.prototype.stop = () => heard.includes("sound") || heard.push("sound");
    window.Notification = class { static permission = "granted"; constructor(title) { heard.push(title); } };
    document.hasFocus = () => false;
}"""
FITS = "[...document.querySelectorAll('html, .panes')].every((box) => box.scrollWidth <= box.clientWidth)"
LOST = r"net::|WebSocket|htmx:(sendError|afterRequest)|\[object Event\]"  # What a cut makes them log.


def say(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def console(open_page, desk, user, path, **options):
    return is_live(logged_in(open_page, desk, user, f"/console/{path}/", **options))


def test_escalation_takeover_and_hand_back(desk, model, open_page):
    olga, customer = console(open_page, desk, desk.olga, "inbox/waiting"), open_page(f"{desk.url}/chat/")
    olga.evaluate(LISTEN)
    olga.get_by_text("No conversation is open").click()
    model.will(call("escalate", reason="The lamp is broken.", todo="Arrange a return"))
    say(customer, "Message", "I want a human")
    expect(olga).to_have_title("(1) Inbox · Switchboard")
    assert olga.evaluate("heard") == ["sound", "A customer is waiting for a person"]

    olga.locator(".row.unread").click()
    expect(olga.locator("#briefing")).to_contain_text(
        re.compile("The lamp is broken.*Arrange a return", re.S)
    )
    olga.get_by_role("button", name="Take over").click()
    expect(customer.locator("#speaker")).to_contain_text("Olga")
    expect(olga.get_by_label("Reply")).to_be_focused()
    olga.keyboard.type("Post it back.")
    expect(customer.get_by_text("Olga is typing")).to_be_attached()
    olga.keyboard.press("Enter")
    expect(customer.locator("#log .operator .bubble")).to_have_text("Post it back.")
    customer.get_by_label("Message", exact=True).press_sequentially("Done")
    expect(olga.locator("#activity")).to_contain_text("is typing")
    customer.keyboard.press("Enter")
    expect(olga.locator("#thread .customer .bubble")).to_have_text(["I want a human", "Done"])
    say(olga, "Reply", "Thanks.")
    expect(olga.get_by_label("Reply")).to_have_value("")

    olga.get_by_role("button", name="Hand back").click()
    olga.get_by_role("dialog").get_by_role("combobox").select_option(label="Refunds")
    say(olga, "Private instruction (optional)", "Offer the money back")
    expect(olga.locator("#header")).to_contain_text("Refunds (AI) is answering")
    expect(olga.get_by_role("dialog")).to_be_hidden()
    midway = model.pause()
    model.will(answer("You can have **your money** ", midway, "back."))
    say(customer, "Message", "What now?")
    expect(olga.locator("#activity .bubble strong")).to_have_text("your money")
    midway.release()
    for thread in (customer.locator("#log"), olga.locator("#thread")):
        expect(thread.locator(".agent .bubble")).to_have_text("You can have your money back.")
    expect(olga.locator("#activity")).to_be_empty()
    assert "Offer the money back" in model.sent()
    assert "Offer the money back" not in customer.content()
    assert olga.evaluate("window.neverReloaded")


def test_c5_both_sides_mend_a_lost_connection_and_miss_nothing(desk, open_page):
    near_olga, near_customer = Relay(desk.url), Relay(desk.url)
    customer = open_page(f"{near_customer.url}/chat/")
    customer.get_by_role("button", name="Talk to a person").click()
    olga = console(open_page, SimpleNamespace(url=near_olga.url), desk.olga, "inbox/waiting")
    olga.locator(".row").click()
    olga.get_by_role("button", name="Take over").click()
    expect(olga.get_by_label("Reply")).to_be_visible()

    near_olga.cut()
    expect(olga.get_by_text("The connection is lost")).to_be_visible()
    say(customer, "Message", "One")
    expect(customer.locator("#log .customer .bubble")).to_have_text("One")
    say(olga, "Reply", "Two")
    expect(olga.get_by_text("The server did not answer")).to_be_visible()
    near_customer.cut()
    expect(customer.locator("#status")).to_contain_text("Reconnecting")
    near_olga.mend()
    expect(olga.locator("#thread .bubble")).to_have_text(["One"], timeout=10_000)
    expect(olga.get_by_role("alert")).to_have_count(0)
    olga.get_by_label("Reply").press("Enter")
    expect(olga.get_by_label("Reply")).to_have_value("")
    say(customer, "Message", "Three")
    near_customer.mend()
    for thread in (customer.locator("#log"), olga.locator("#thread")):
        expect(thread.locator(".bubble")).to_have_text(["One", "Two", "Three"], timeout=10_000)
    for page, relay in ((olga, near_olga), (customer, near_customer)):
        page.close()
        relay.close()
    open_page.faults[:] = [each for each in open_page.faults if not re.search(LOST, str(each))]


def test_the_inbox_is_worked_by_keyboard_alone(desk, model, open_page):
    CannedReply.objects.create(shortcut="bye", text="Say hello to them")
    CannedReply.objects.create(shortcut="hello", text="Hello {customer} <b>\nOlga")
    first, second = queued(desk, "First"), queued(desk, "Second")
    olga = console(open_page, desk, desk.olga, "inbox/waiting")
    press, reply = olga.keyboard.press, olga.get_by_label("Reply")

    press("j")
    expect(olga.locator("#thread")).to_contain_text("First")
    is_live(olga).keyboard.type("t ")  # A stray sentence takes nothing over.
    press("Escape"), press("n"), olga.keyboard.type("Half a note"), press("Escape"), press("j")
    expect(olga.locator("#thread")).to_contain_text("Second")
    is_live(olga).go_back()
    expect(olga.locator("#thread")).to_contain_text("First")
    assert row(first).owner == "queue"
    is_live(olga), press("n")
    expect(olga.get_by_label("Private note")).to_have_value("Half a note")
    press("Enter")
    expect(olga.locator("#thread .note .bubble")).to_have_text("Half a note")

    press("Escape"), press("t"), press("Enter")
    expect(reply).to_be_focused()
    olga.keyboard.type("/nothing"), press("Enter")
    expect(olga.get_by_text("No canned reply matches")).to_be_visible()
    reply.fill("/hello")
    expect(olga.locator("#canned li:visible")).to_have_count(2)
    press("Enter")
    expect(reply).to_have_value("Hello Cleo <b>\nOlga")
    for composing in ({"isComposing": True}, {"keyCode": 229}):  # C6
        reply.dispatch_event("keydown", {"key": "Enter", "bubbles": True, **composing})
    model.will("A **draft**.")
    press("Escape"), press("s")
    expect(reply).to_have_value("Hello Cleo <b>\nOlga\n\nA draft.")
    assert not Event.objects.filter(kind="operator").exists()
    press("Enter")
    first.until("message", role="operator", text="Hello Cleo <b>\nOlga\n\nA draft.")

    note_presence(desk.omar)
    press("Escape"), press("g"), olga.keyboard.type("vip"), press("Enter")
    expect(olga.locator("#identity .label")).to_have_text("vip")
    press("Escape"), press("p")
    olga.get_by_role("dialog").get_by_role("button", name="Pass on").press("Enter")
    expect(olga.locator("#header")).to_contain_text("Omar is answering")
    expect(olga.get_by_role("dialog")).to_be_hidden()
    press("j")
    expect(olga.locator("#thread")).to_contain_text("Second")
    is_live(olga), press("e"), press("Enter")
    second.until("status", resolved=True)
    press("]")
    expect(olga.locator(".tabs [aria-current]")).to_contain_text("Mine")
    is_live(olga), press("f"), olga.keyboard.type("nobody"), press("Enter")
    expect(olga.get_by_text("Nothing in this list matches")).to_be_visible()
    is_live(olga), press("Escape"), press("?")
    olga.get_by_label("Use these shortcuts").uncheck()
    press("Escape"), press("?")
    expect(olga.get_by_role("dialog")).to_be_hidden()


def test_a_slip_reaches_no_customer(desk, open_page):
    other, chat = queued(desk), queued(desk)
    for each in (other, chat):
        ownership.take_over(each.id, operator=desk.olga)
    olga = console(open_page, desk, desk.olga, f"inbox/mine/{chat.id}")
    reply, held = olga.get_by_label("Reply"), []

    # Lines that are typed faster than the server answers stay apart.
    olga.route("**/reply/", lambda route: held.append(route), times=1)
    reply.press_sequentially("It is\n50\n0 fees\n")
    expect(olga.get_by_role("button", name="Sending…")).to_be_visible()
    held[0].continue_()
    expect(olga.locator("#thread .operator .bubble")).to_have_text(["It is", "50", "0 fees"])

    # The rest of a sentence stays in its box when a colleague takes the chat.
    ownership.take_over(chat.id, operator=desk.omar, from_operator=desk.olga.pk)
    expect(olga.get_by_text("no longer yours")).to_be_visible()
    olga.keyboard.type("just refunding you\n")
    expect(olga.get_by_role("alert")).to_contain_text("Take it over first")
    expect(reply).to_have_value("just refunding you")
    reply.fill("")

    # Nor is one that is typed outside any box a run of shortcuts.
    olga.keyboard.press("Escape")
    olga.keyboard.type("ok just refunding you\n")
    olga.locator(f"#row-{other.id}").click()
    expect(olga.locator("#header")).to_contain_text("You are answering")
    box = is_live(olga).locator("#resolve").bounding_box()
    olga.evaluate(
        "Object.defineProperty(Event.prototype, 'timeStamp', {value: 0})"
    )  # However slow the redraw.
    for label in ("Resolve", "Reopen"):
        expect(olga.locator("#header .steps")).to_contain_text(label)
        olga.mouse.click(box["x"] + box["width"] - 20, box["y"] + 10)
    olga.keyboard.press("n"), olga.keyboard.type("Done\n")
    expect(olga.locator("#thread .note")).to_be_visible()
    assert [event.kind for event in row(other).events.all()][2:] == ["takeover", "resolution", "note"]


@pytest.mark.parametrize(
    "options",
    [{"color_scheme": "light"}, PHONE | {"color_scheme": "dark", "locale": "zh-CN"}],
    ids=["desktop", "phone"],
)
def test_every_screen_is_accessible_and_fits(desk, open_page, options):
    late, mine = queued(desk), queued(desk)
    change(late, waiting_since=ago(hours=1), priority=3)
    ownership.take_over(mine.id, operator=desk.olga)
    actions.post_operator_message(mine.id, "Hi", operator=desk.olga, seen_through=99)
    actions.post_note(mine.id, "Hm", author=desk.olga)
    labels.add_tag(mine.id, "vip")
    refund, ticket = request(desk, 800), add_ticket(desk, "Exchange the boots")
    page = open_page(f"{desk.url}/login/", **options)
    assert_accessible(page)
    page = console(open_page, desk, desk.olga, "inbox/open", **options)
    paths = ["inbox/open", f"approvals/waiting/{refund.pk}", "ledger", f"tickets/open/{ticket.pk}"]
    for path in (*paths, f"orders/{desk.order.pk}/refund", f"inbox/open/{mine.id}"):
        page.goto(f"{desk.url}/console/{path}/")
        assert_accessible(is_live(page))
        assert page.evaluate(FITS)
    page.locator("[data-mode=note]").click()
    page.locator("#toggle-panel").click()
    assert_accessible(page)
    page.locator("[data-toggles-panel]:visible").last.click()
    page.locator("#hand-back").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert_accessible(page)
