"""The README's tour, in Chromium, on `switchboard demo` and its rehearsal model."""

import re
import stat

from playwright.sync_api import expect


def say(chat, text):
    chat.get_by_label("Message").fill(text)
    chat.keyboard.press("Enter")


def test_the_tour(install, open_page):
    printed = install.serve("demo").log.read_text()
    assert {stat.S_IMODE(path.stat().st_mode) for path in (install.folder / "home").iterdir()} == {0o600}
    urls = dict(re.findall(r"(Chat|Console|Admin) +(http\S+)", printed))
    staff = open_page(urls["Console"])
    staff.get_by_label("Username").fill("admin")
    staff.get_by_label("Password").fill(re.search(r"admin +(\S+)", printed)[1])
    staff.get_by_role("button", name="Log in").click()
    expect(staff.locator(".row")).to_have_count(6)
    staff.get_by_role("link", name="Approvals").click()
    expect(staff.get_by_text("No refund is waiting")).to_be_visible()
    staff.evaluate("window.neverReloaded = true")

    # A small refund is paid at once.
    chat = open_page(urls["Chat"])
    expect(chat.get_by_text("No language model is connected")).to_be_visible()
    chat.get_by_role("button", name="Li Na").click()
    expect(chat.get_by_role("button", name="Send")).to_have_css("background-color", "rgb(67, 83, 216)")
    chat.evaluate(
        """() => {
            const bubble = document.querySelector("#draft .bubble");
            window.drafts = [];
            new MutationObserver(() => drafts.push(bubble.textContent)).observe(bubble, { childList: true });
        }"""
    )
    say(chat, "我想退款，订单 ORD-8821，金额 299，重复扣款了")
    expect(chat.get_by_text("您的订单 ORD-8821 的 ¥299.00 退款已支付。")).to_be_visible()
    expect(chat.get_by_text("Triage handed you to Refunds")).to_be_visible()
    reply = chat.locator("#log .agent .bubble").inner_text()
    assert any(draft and draft != reply and reply.startswith(draft) for draft in chat.evaluate("drafts"))

    # A large one waits for a person.
    say(chat, "Please refund 800 on ORD-8822, it arrived broken")
    expect(staff.locator("#request")).to_contain_text("over the automatic limit of CN¥500.00")
    expect(staff.locator("#order")).to_contain_text("CN¥1,299.00")
    expect(staff.locator("#thread")).to_contain_text("it arrived broken")
    assert staff.evaluate("window.neverReloaded")
    staff.get_by_role("button", name="Approve").click()
    expect(chat.get_by_text("Your refund of CN¥800.00 for order ORD-8822 is approved.")).to_be_visible()
    expect(staff.locator("#request .tag")).to_have_text("Paid")
    transcript = staff.get_by_role("link", name="Transcript").get_attribute("href")

    # Edits pass the gate, and are live on the next turn.
    staff.goto(urls["Admin"])
    staff.get_by_role("link", name="Agents", exact=True).click()
    staff.get_by_role("link", name="Triage").click()
    instructions = staff.get_by_label("Instructions")
    instructions.fill(instructions.input_value().replace("9:00 to 18:00", "7:30 to 23:00"))
    description = staff.locator("[name=handoffs-2-description]")
    description.fill(f"{description.input_value()} Also for unicorns.")
    staff.get_by_role("button", name="Save and publish").click()
    expect(staff.get_by_role("heading", name="Release 2 is live")).to_be_visible(timeout=60_000)
    say(chat, "What are your opening hours?")
    expect(chat.locator("#log")).to_contain_text("7:30 to 23:00")
    say(chat, "Tell me about unicorns")
    expect(chat.locator("#log")).to_contain_text("Triage handed you to Presales")

    # The transcript holds it all.
    staff.goto(install.url + transcript)
    timeline = staff.locator(".timeline")
    expect(timeline.locator(".handoff").first).to_contain_text(
        re.compile("Triage handed off to Refunds.*重复扣款")
    )
    expect(timeline.locator(".tool").last).to_contain_text("called request_refund on ORD-8822")
    expect(timeline.locator(".rule").first).to_contain_text("Homework, on message 1: passed")
    expect(timeline.locator(".model").first).to_contain_text(
        re.compile(r"[1-9][\d,]* in, [1-9]\d* out · \d+ ms")
    )
    expect(timeline.locator(".turn").last).to_contain_text("release 2")

    # An operator takes over, and a reload shows each message once and as text.
    staff.get_by_role("link", name="Open in the console").click()
    staff.get_by_role("button", name="Take over").dblclick(delay=100)
    staff.get_by_label("Reply").fill("<img src=/x> Ada here")
    staff.keyboard.press("Enter")
    expect(staff.get_by_label("Reply")).to_have_value("")
    expect(chat.locator("#log .operator .bubble")).to_have_text("<img src=/x> Ada here")
    before = chat.locator("#log").inner_text()
    chat.reload()
    expect(chat.locator("#log")).to_have_text(before, use_inner_text=True)
    assert "Traceback" not in install.logs()
