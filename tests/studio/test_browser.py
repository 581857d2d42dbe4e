"""A support lead builds a team in Chromium, on the rehearsal model."""

from playwright.sync_api import expect

from tests.helpers.browser import logged_in
from tests.test_tour import say


def save(page):
    page.get_by_role("button", name="Save", exact=True).click()


def add_agent(page, name, instructions):
    page.get_by_role("link", name="Add an agent").click()
    page.get_by_label("Name:").press_sequentially(name)
    page.get_by_label("Instructions").fill(instructions)
    page.get_by_label("escalate").check()
    save(page)


def publish(page, note):
    page.get_by_role("link", name="Review and publish").click()
    page.get_by_label("Note").fill(note)
    page.get_by_role("button", name="Publish", exact=True).click()


def test_a_two_agent_team_is_built_tried_published_and_rolled_back(
    desk, rehearsal, desk_in_a_browser, open_page
):
    lead = logged_in(open_page, desk, desk.edda, "/admin/definitions/team/add/")
    lead.get_by_label("Name").press_sequentially("Florist")
    save(lead)
    expect(lead.get_by_role("alert")).to_contain_text("Add an agent to the team first")
    add_agent(lead, "Welcome", "Greet people.")
    add_agent(lead, "Weddings", "A wedding bouquet costs 80 euros.")
    expect(lead.get_by_text("Nothing leads to Weddings")).to_be_visible()
    lead.get_by_role("link", name="Add a handoff").click()
    lead.get_by_label("From").select_option(label="Welcome")
    lead.get_by_label("To:").select_option(label="Weddings")
    lead.get_by_label("Description").fill("Use for a wedding bouquet.")
    save(lead)
    expect(lead.locator(".graph .arrow.handoff")).to_have_count(1)

    # A rule's form follows its kind, and tries it before it is saved.
    lead.get_by_role("link", name="Add a guardrail rule").click()
    lead.get_by_label("Name:").fill("No addresses")
    lead.get_by_label("Looks for").select_option(label="Personal data")
    expect(lead.get_by_label("Terms")).to_be_hidden()
    lead.get_by_label("E-mail addresses").check()
    lead.get_by_label("Action").select_option("mask")
    lead.get_by_label("Try it").fill("I am jo@example.com")
    lead.get_by_role("button", name="Try the rule").click()
    expect(lead.locator("#trial")).to_contain_text("I am [email ••••]")
    save(lead)

    lead.get_by_role("link", name="Playground").click()
    expect(lead.get_by_role("button", name="Send")).to_be_enabled()
    say(lead, "How much is a wedding bouquet? <b>jo@example.com")
    expect(lead.locator("#said .agent")).to_contain_text("80 euros")
    expect(lead.locator("#said .customer")).to_contain_text("<b>[email ••••]")
    expect(lead.locator("#trace .handoff")).to_contain_text("Welcome handed off to Weddings")
    lead.get_by_text("Exact model input").first.click()
    expect(lead.get_by_text("Greet people.")).to_be_visible()

    publish(lead, "First")
    chat = open_page(f"{desk.url}/chat/?team=florist")
    chat.get_by_role("button", name="Cleo").click()
    say(chat, "How much is a wedding bouquet?")
    expect(chat.locator("#log .agent .bubble").last).to_contain_text("80 euros")

    lead.locator(".graph .node", has_text="Weddings").click()
    lead.get_by_label("Instructions").fill("A wedding bouquet costs 8 euros.")
    with lead.expect_event("dialog") as unsaved:
        lead.once("dialog", lambda dialog: dialog.dismiss())
        lead.get_by_role("link", name="Playground").click(no_wait_after=True)
    assert unsaved.value.type == "beforeunload"
    save(lead)
    lead.get_by_role("link", name="See the changes").click()
    expect(lead.locator(".changes del")).to_have_text("80")
    publish(lead, "A new price")
    say(chat, "What does a wedding bouquet cost now?")
    expect(chat.locator("#log .agent .bubble").last).to_contain_text("8 euros")

    lead.get_by_role("link", name="History").click()
    expect(lead.locator(".moment").first).to_contain_text("Release 2, published by edda: A new price")
    lead.get_by_role("link", name="Roll back to release 1").click()
    lead.get_by_role("button", name="Roll back the whole team").click()
    expect(lead.get_by_text("Customers talk to release 3 of Florist. The draft is the same.")).to_be_visible()
    say(chat, "And the price of a wedding bouquet today?")
    expect(chat.locator("#log .agent .bubble").last).to_contain_text("80 euros")
