"""The full page and the widget, in Chromium."""

import time

import jwt
import pytest
from playwright.sync_api import expect

from support.approvals.actions import Decision, decide
from support.chat.models import ChatSettings
from support.conversations import actions, notices, ownership
from support.conversations.blocking import block
from support.conversations.models import Conversation, Event
from support.conversations.revisions import redact_message
from support.photos.models import Photo
from support.refunds.models import Refund
from tests.helpers.browser import PHONE, assert_accessible
from tests.helpers.provider import answer, hand_off, refund
from tests.helpers.services import eventually
from tests.photos.pictures import held_upright, picture

pytestmark = pytest.mark.usefixtures("desk_in_a_browser")

SECRET = "s" * 40
GIVE_FILE = """(input, [type, bytes]) => {
    const files = new DataTransfer();
    files.items.add(new File([new Uint8Array(bytes)], "photo.png"));
    input.dispatchEvent(type === "drop"
        ? new DragEvent(type, { dataTransfer: files, bubbles: true })
        : new ClipboardEvent(type, { clipboardData: files, bubbles: true }));
}"""


def say(chat, text):
    chat.get_by_label("Message").fill(text)
    chat.get_by_label("Message").press("Enter")


def press(chat, name):
    chat.get_by_role("button", name=name).click()


def reply(desk, text):
    pk = Conversation.objects.get().pk
    ownership.take_over(pk, operator=desk.olga)
    return actions.post_operator_message(pk, text, operator=desk.olga, seen_through=99)


def token(customer, lasts=600):
    return jwt.encode({"sub": customer, "exp": time.time() + lasts}, SECRET, "HS256")


def forgive(open_page, status):
    """Chromium logs each refused request as an error."""
    open_page.faults[:] = [fault for fault in open_page.faults if f"status of {status}" not in str(fault)]


def test_c4_from_photos_and_a_refund_through_the_queue_to_a_rating(desk, model, open_page, settings):
    settings.DEFAULT_FROM_EMAIL = "desk@example.com"
    ChatSettings.objects.create(pk=1, colour="#ffd21f", questions="Any offers?")
    page = open_page(f"{desk.url}/chat/")
    press(page, "Talk to a person")
    expect(page.locator("#queue")).to_contain_text("You are next in the queue")
    expect(page.get_by_role("button", name="Any offers?")).to_be_hidden()
    page.get_by_label("We can e-mail you").fill("guest@example.com")
    files = [("big.jpg", held_upright((2400, 600))), ("new.heic", b"\0\0\0\x18ftypheic")]
    page.locator("#picker").set_input_files([{"name": a, "mimeType": "", "buffer": b} for a, b in files])
    expect(page.locator("#problem")).to_contain_text("Save it as a JPEG")
    forgive(open_page, 415)
    assert_accessible(page)
    press(page, "E-mail me")
    expect(page.locator("#mailing")).to_be_visible()
    press(page, "Go back to the AI agents")
    expect(page.locator("#queue")).to_be_hidden()

    for way in ("drop", "paste"):
        page.get_by_label("Message").evaluate(GIVE_FILE, [way, list(picture("PNG"))])
    model.will(hand_off("refunds"), refund("ORD-1", 800), "See [the terms](https://shop.example).")
    say(page, "Refund 800 on ORD-1, cleo@example.com")
    expect(page.locator(".refund-card .tag")).to_have_text("In review")
    expect(page.locator("#log .agent .author")).to_contain_text("RefundsAI")
    message = Event.objects.get(kind="customer")
    assert [(each["width"], each["height"]) for each in message.data["photos"]] == [
        (512, 2048),
        *[(60, 40)] * 2,
    ]
    page.reload()
    expect(page.locator("#log .photos img").first).to_have_js_property("naturalHeight", 2048)

    reply(desk, "Olga here.")
    expect(page.locator("#log .operator .author")).to_contain_text("OlgaPerson")
    notices.announce_typing(message.conversation_id, "operator")
    expect(page.locator("#typing")).to_contain_text("Olga is typing")
    press(page, "End chat")
    press(page, "Yes, end it")
    expect(page.locator("#rating")).to_be_visible()
    page.set_viewport_size({"width": 320, "height": 1400})
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        assert_accessible(page)
    assert page.locator("#scroller").evaluate("each => each.scrollWidth") <= 320
    press(page, "4 out of 5")
    expect(page.locator("#log")).to_contain_text("You rated this chat 4 out of 5")
    assert list(Conversation.objects.values_list("rating", "contact_email")) == [(4, "guest@example.com")]
    redact_message(message.conversation_id, message.seq, by=desk.remy)
    expect(page.locator("#log .photos")).to_have_count(0)
    assert not Photo.objects.exists()


def test_c6_c7_two_tabs_share_one_chat_in_which_text_stays_text(desk, model, open_page):
    page = open_page(f"{desk.url}/chat/")
    other = page.context.new_page()
    other.goto(page.url)
    keys = page.context.new_cdp_session(page)
    page.get_by_label("Message").focus()
    keys.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    keys.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    keys.send("Input.insertText", {"text": "你好"})
    expect(page.get_by_label("Message")).to_have_value("你好")

    odd = "<img src=//a.invalid/x> ![x](//a.invalid/x) {{ braces }}"
    model.will(odd, "Second.")
    say(page, odd)
    expect(other.locator("#log .agent .bubble")).to_contain_text("<img src=//a.invalid/x>")
    say(other, "From the other tab")
    expect(page.locator("#log .customer .bubble")).to_have_text([odd, "From the other tab"])
    assert (Conversation.objects.count(), page.locator("#log img").count()) == (1, 0)


def test_c5_a_dead_connection_is_mended_with_nothing_missed_or_doubled(desk, model, open_page):
    lines, dead = [], set()

    def relay(line):
        server, number = line.connect_to_server(), len(lines)
        lines.append(line)
        line.on_message(lambda frame: number in dead or server.send(frame))
        server.on_message(lambda frame: number in dead or line.send(frame))

    page = open_page("about:blank")
    page.clock.install()
    page.route_web_socket("**/ws/chat*", relay)
    page.goto(f"{desk.url}/chat/")
    midway, start = model.pause(), "**First** half, " + "and more, " * 30
    model.will(answer(start, midway, "the end."), "Two.")
    say(page, "One")
    expect(page.locator("#draft .bubble strong")).to_have_text("First")
    dead.add(0)  # It stays open, and carries nothing.
    midway.release()
    page.route("**/chat/socket/*", lambda route: route.fulfill(status=503))
    say(page, "Two")
    expect(page.locator("#unsent")).to_contain_text("Sending…")
    page.clock.fast_forward(9000)
    expect(page.locator("#status")).to_have_text("Reconnecting…")
    expect(page.locator("#unsent").get_by_role("button", name="Try again")).to_be_visible()
    page.unroute("**/chat/socket/*")
    expect(page.locator("#log .agent .bubble")).to_contain_text(["the end.", "Two."])

    dead.add(1)
    say(page, "Three")
    expect(page.locator("#unsent")).to_contain_text("Three")
    model.will("Three.")
    page.reload()
    expect(page.locator("#log .agent .bubble")).to_contain_text(["the end.", "Two.", "Three."])
    expect(page.locator("#log .customer .bubble")).to_have_text(["One", "Two", "Three"])
    expect(page.locator("#unsent")).to_be_empty()
    forgive(open_page, 503)


def test_the_widget_keeps_a_guests_chat_across_pages_without_cookies(desk, model, open_page, shop, settings):
    settings.DEFAULT_FROM_EMAIL = "desk@example.com"
    # This Chromium refuses another site's frame its storage too, which is the hardest case.
    page = open_page(shop.url, color_scheme="dark", reduced_motion="reduce")
    chat, launcher = page.frame_locator("iframe"), page.locator(".launcher")
    expect(launcher).to_have_accessible_name("Open the chat")
    expect(page.locator("iframe")).to_have_count(0)
    launcher.press("Enter")
    expect(chat.get_by_label("Message")).to_be_focused()
    other = page.context.new_page()
    other.goto(shop.url)
    press(other, "Open the chat")
    expect(other.frame_locator("iframe").get_by_label("Message")).to_be_enabled()
    model.will("Hi.")
    chat.locator("#picker").set_input_files([{"name": "a", "mimeType": "", "buffer": picture()}] * 2)
    say(chat, "Hello")
    expect(chat.locator("#log .agent .bubble")).to_have_text("Hi.")
    expect(other.frame_locator("iframe").locator("#log .agent .bubble")).to_have_text("Hi.")
    other.close()
    page.get_by_role("link", name="Next page").click()
    page.wait_for_url("**/next")
    expect(chat.locator("#log .agent .bubble")).to_be_visible()
    expect(chat.locator("#log .photos img")).to_have_count(2)
    assert_accessible(page.frames[1])
    chat.get_by_label("Message").press("Escape")
    expect(launcher).to_be_focused()

    page.reload()
    seq = reply(desk, "Olga here.").seq
    expect(launcher).to_have_accessible_name("Open the chat. Unread messages: 1")
    assert_accessible(page)
    assert Conversation.objects.get().told_through < seq
    launcher.click()
    eventually(lambda: Conversation.objects.get().told_through == seq)
    page.evaluate("Switchboard.close()")
    expect(launcher).to_have_accessible_name("Open the chat")
    assert page.context.cookies() == []

    ChatSettings.objects.update(origins="https://shop.example")
    page.route("**/widget.js", lambda route: route.continue_())  # Which turns the cache off.
    with page.expect_console_message(lambda line: f"{shop.url} is not an allowed origin" in line.text):
        page.reload()
    page.evaluate("Switchboard.open()")
    expect(page.locator("switchboard-chat")).to_have_count(0)


def test_c9_the_widget_never_shows_one_customer_anothers_chat(desk, model, open_page, shop, settings):
    settings.IDENTITY_SECRET = SECRET
    page = open_page(shop.url, **PHONE, reduced_motion="reduce")
    chat = page.frame_locator("iframe")

    def writes_alone(text):
        model.will("Noted.")
        say(chat, text)
        expect(chat.locator("#log .bubble")).to_have_text([text, "Noted."])
        chat.get_by_label("Message").fill("Half a secret")

    press(page, "Open the chat")
    assert page.locator("iframe").bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}
    writes_alone("From a guest")
    press(chat, "Talk to a person")
    expect(chat.locator("#queue")).to_be_visible()
    page.evaluate("document.body.replaceWith(document.createElement('body'))")
    page.evaluate("token => Switchboard.identify(token)", token("cleo"))
    expect(chat.locator("#problem")).to_contain_text("please ask again")
    assert Event.objects.get(kind="resolution").data == {"cause": "abandoned"}
    expect(chat.get_by_label("Message")).to_have_value("")
    writes_alone("From Cleo")
    shop.attributes = f'data-identity="{token("nick")}"'
    page.reload()
    writes_alone("From Nick")

    shop.attributes = 'data-identity="" data-language="zh-CN"'
    signed_out = page.context.new_page()
    signed_out.goto(shop.url)
    expect(signed_out.locator(".widget")).to_have_attribute("lang", "zh-Hans")
    expect(chat.locator("#log")).to_be_empty()
    writes_alone("From another guest")
    opened = Conversation.objects.order_by("created_at").values_list("customer__external_id", "proof")
    assert list(opened) == [(None, ""), ("cleo", "token"), ("nick", "token"), (None, "")]

    page.evaluate(
        "([old, fresh]) => { addEventListener('switchboard:expired', () => Switchboard.identify(fresh));"
        "Switchboard.identify(old) }",
        [token("cleo", -120), token("cleo")],
    )
    expect(chat.locator("#log .customer .bubble")).to_have_text("From Cleo")
    forgive(open_page, 401)


def test_the_widget_waits_out_an_outage_and_shuts_for_a_blocked_visitor(desk, model, open_page, shop):
    page = open_page("about:blank", viewport={"width": 800, "height": 560})
    page.clock.install()
    page.goto(shop.url)
    chat = page.frame_locator("iframe")
    page.route("**/chat/frame/?*", lambda route: route.abort())
    press(page, "Open the chat")
    eventually(lambda: page.clock.run_for(1000) or page.get_by_text("cannot be reached").is_visible())
    page.unroute("**/chat/frame/?*")
    eventually(lambda: page.clock.run_for(1000) or chat.get_by_label("Message").is_visible())

    model.will(hand_off("refunds"), refund("ORD-1", 800), "It is in review.\n\n" * 9)
    say(chat, "Refund 800 on ORD-1, cleo@example.com")
    expect(chat.locator("#log .agent .bubble")).to_be_visible()
    decide(
        Refund.objects.get().approval,
        Decision(approve=False, note="No", message="Sorry. " * 20),
        by=desk.olga,
    )
    expect(chat.locator(".refund-card .tag")).to_have_text("Not approved")
    expect(chat.locator(".refund-card li").last).to_be_in_viewport(ratio=1)

    block(Conversation.objects.get().customer, by=desk.olga)
    say(chat, "Again")
    expect(chat.locator("#problem")).to_contain_text("no longer available")
    expect(chat.locator("#composer")).to_be_hidden()
