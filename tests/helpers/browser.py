"""For tests that drive Chromium."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from .desk import browser_of

PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
_WCAG_21_AA = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
    "preload": False,
    "resultTypes": ["violations"],
}


def logged_in(open_page, desk, user, path, **options):
    cookie = {"name": "sessionid", "value": browser_of(user).cookies["sessionid"].value, "url": desk.url}
    return open_page(desk.url + path, cookies=[cookie], **options)


def is_live(page):
    """The console's socket has drawn it: to leave one that is still opening is logged as an error."""
    expect(page.locator("#console[data-live]")).to_be_attached()
    return page


def assert_accessible(page):
    """A page or a frame. The page's own content security policy stays in force."""
    found = Axe().run(page, options=_WCAG_21_AA).response["violations"]
    faults = [(each["id"], node["html"], node["failureSummary"]) for each in found for node in each["nodes"]]
    assert faults == [], page.url
