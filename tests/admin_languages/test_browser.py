from django.contrib.auth.models import User
from playwright.sync_api import expect

from tests.helpers.browser import assert_accessible, logged_in


def test_pages_are_accessible_in_both_themes_and_languages(desk, open_page, desk_in_a_browser):
    chat, _ = desk.request_refund(100)
    page = logged_in(open_page, desk, User.objects.create_superuser("boss"), f"/admin/studio/{desk.team.pk}/")

    assert_accessible(page)
    page.get_by_role("button", name="简体中文").click()
    expect(page.get_by_role("button", name="English")).to_be_visible()
    for theme, path in (
        ("dark", f"definitions/agent/{desk.team.agents.first().pk}/change/"),
        ("dark", f"conversations/conversation/{chat.id}/change/"),
        ("dark", f"studio/{desk.team.pk}/"),
        ("light", f"orders/order/{desk.order.pk}/change/"),
    ):
        page.emulate_media(color_scheme=theme)
        page.goto(f"{desk.url}/admin/{path}")
        assert_accessible(page)
