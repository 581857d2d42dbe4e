"""From a misrouted chat to a proved fix, in Chromium and on the rehearsal model."""

import pytest
from playwright.sync_api import expect

from agents_app.definitions.models import Handoff
from support.conversations import wishes
from support.evals.bundled import load_bundled_cases
from support.review.sweeping import catch_up
from tests.helpers.admin import page_of
from tests.helpers.browser import assert_accessible, logged_in

pytestmark = pytest.mark.usefixtures("desk_in_a_browser")

MISROUTED = "The jumper has shrunk and faded"
PATIENCE = {"timeout": 60_000}


def answerer(desk):
    chat = desk.chat()
    chat.ask(MISROUTED)
    return chat, [frame["author"] for frame in chat.frames if frame.get("role") == "agent"]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_mistake_becomes_a_case_its_fix_goes_live_and_a_damaged_handoff_does_not(
    desk, rehearsal, open_page
):
    load_bundled_cases(desk.team, "shop")
    desk.team.cases.exclude(data__agent="refunds").delete()  # The tour runs them all.
    chat, authors = answerer(desk)
    assert authors == ["Triage"]
    wishes.end_chat(chat.id)
    wishes.rate(chat.id, 1)
    desk.chat().ask("What are your opening hours?")
    catch_up()

    remy = logged_in(open_page, desk, desk.remy, "/admin/conversations/conversation/review/")
    remy.locator("#content a[href*='/change/']").first.click()
    expect(remy.get_by_text("Why it is suspect: Low rating")).to_be_visible()
    remy.get_by_text("What it was given").click()
    handoff = Handoff.objects.get(source__slug="triage", target__slug="refunds")
    expect(remy.locator(".offers li", has_text="transfer_to_refunds")).to_contain_text(handoff.description)
    press(remy, "Bad")
    remy.get_by_label("Reason").fill("Faulty goods")
    remy.get_by_label("Should have gone to").select_option(label="Refunds")
    press(remy, "Save as a case")
    expect(remy.get_by_text("publishing runs this case")).to_be_visible()

    edda = logged_in(open_page, desk, desk.edda, page_of(handoff))
    edda.get_by_label("Description").fill(f"{handoff.description} Also when goods have shrunk or faded.")
    press(edda, "Save")
    edda.wait_for_url("**/admin/studio/**")
    press(remy, "Replay on the draft")
    old, new = (remy.locator(".replay section").nth(side) for side in (0, 1))
    expect(new).to_contain_text("Triage handed off to Refunds")
    expect(old).not_to_contain_text("handed off")
    assert_accessible(remy)

    edda.get_by_role("link", name="Review and publish").click()
    press(edda, "Publish")
    expect(edda.get_by_role("heading", name="Release 2 is live")).to_be_visible(**PATIENCE)
    assert answerer(desk)[1] == ["Refunds"]

    edda.goto(desk.url + page_of(handoff))
    edda.get_by_label("Description").fill("Use for gift cards.")
    edda.locator("input.publish").click()
    expect(edda.get_by_role("heading", name="The gate refused this draft")).to_be_visible(**PATIENCE)
    expect(edda.get_by_text(MISROUTED).first).to_be_visible()
    assert_accessible(edda)
    assert answerer(desk)[1] == ["Refunds"]

    press(remy, "Reviewed, next")
    expect(remy.get_by_text("This is the next in the queue")).to_be_visible()
    remy.get_by_role("link", name="Dashboard").last.click()
    expect(remy.locator(".flow")).to_contain_text("Refunds")
    assert_accessible(remy)
