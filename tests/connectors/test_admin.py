import html

import pytest
from django.contrib.auth.models import Permission, User

from agents_app.definitions.actions import import_team, roll_back
from agents_app.spec.validation import InvalidTeam
from agents_app.spec.yaml_form import dump_team
from support.accounts.models import AuditEntry
from support.connectors.http_tools import secret_headers_in
from support.connectors.models import HttpTool
from tests.helpers.admin import errors_of, form_data, page_of, submit
from tests.helpers.back_end import Says
from tests.helpers.desk import browser_of, everything_stored
from tests.helpers.engine import rule

from .tools import SECRET, add_tools, team_with, unsaved

ADD = "/admin/connectors/httptool/add/"


@pytest.fixture
def root(desk):
    return browser_of(User.objects.create_superuser("root"))


def test_a_superuser_defines_and_tries_a_tool_whose_secrets_stay_with_its_host(desk, root, shop, other_shop):
    typed = form_data(root, ADD) | {
        "name": "cancel",
        "description": "Cancel an order.",
        "method": "POST",
        "url": shop.url + "/orders/{order_id}/cancel",
        "arguments": "order_id (text, required): The order's number",
        "headers": "",
        "secret_headers": f"Authorization: Bearer {SECRET}\r\n",
    }
    refused = root.post(ADD, typed | {"name": "get_order"})
    assert "already has" in errors_of(refused)["name"]
    assert ("Enter this again" in errors_of(refused)["secret_headers"], SECRET in refused.text) == (
        True,
        False,
    )
    assert SECRET not in errors_of(root.post(ADD, typed | {"secret_headers": SECRET}))["secret_headers"]
    root.post(ADD, typed)
    tool = HttpTool.objects.get()
    assert (tool.changes_something, tool.needs_approval, tool.for_visitors) == (True, True, False)

    trial, given = page_of(tool, "try"), {"arguments": '{"order_id": "A-1"}', "customer": "cleo"}
    assert "signed in" in root.post(trial, given | {"customer": ""}).text
    confirmed = {"confirmed": root.post(trial, given).context["confirmation"]}
    assert "Nothing has been sent yet" in root.post(trial, given | confirmed | {"customer": "nick"}).text
    assert shop.received == []
    shop.will(Says({"echo": SECRET, "card": "4242424242424242"}))
    shown = html.unescape(root.post(trial, given | confirmed).text)
    assert all(words in shown for words in ("has been made", '"echo": "[secret]"', "[card ••••4242]"))
    assert shop.received[0].headers["Authorization"] == f"Bearer {SECRET}"

    def secrets_after(**changes):
        errors = errors_of(submit(root, tool, **{"headers": "", "arguments": tool.arguments} | changes))
        return errors or secret_headers_in(HttpTool.objects.get().encrypted_headers)

    assert secrets_after(url=shop.url + "/v2/{order_id}") == {"Authorization": f"Bearer {SECRET}"}
    assert "never sent to a new host" in secrets_after(url=other_shop.url)["secret_headers"]
    desk.edda.user_permissions.add(Permission.objects.get(codename="change_httptool"))
    edda = browser_of(desk.edda)
    assert (edda.post(page_of(tool), typed).status_code, edda.get(trial).status_code) == (403, 403)
    pages = edda.get(page_of(tool)).text, root.get(page_of(tool)).text, everything_stored()
    assert ("/v2/" in pages[0], [SECRET in page for page in pages]) == (True, [False] * 3)
    assert secrets_after(url=other_shop.url, forget_secrets="on") == {}
    moves = AuditEntry.objects.filter(action="httptool.changed").order_by("pk")
    assert [entry.details["origin"] for entry in moves] == [shop.url, other_shop.url]
    (track := unsaved("track", shop.url)).save()
    root.post(page_of(track, "try"), given)
    assert AuditEntry.objects.filter(action="httptool.tried").latest("pk").details == {"of": "track"}


def test_teams_name_a_tool_and_it_can_neither_vanish_nor_break_under_them(desk, root, shop):
    spec = team_with(
        rules=[rule("tool_arguments", kind="condition", condition="reason is x", tools=["cancel"])]
    )
    with pytest.raises(InvalidTeam, match="no tool “track”"):
        import_team(spec)
    track, cancel = add_tools(shop)
    first = desk.run_team(spec).live_release
    assert shop.url not in str(first.snapshot) + dump_team(spec)
    assert 'value="cancel"' in browser_of(desk.edda).get(page_of(desk.team.agents.get())).text
    refused = submit(root, cancel, headers="", arguments="order_id (text, required)")
    assert "would break Release 1 of Own" in errors_of(refused)["__all__"]
    assert "Release 1 of Own, which is live" in root.post(page_of(track, "delete"), {"post": "yes"}).text

    desk.run_team(team_with("cancel"))
    root.post(page_of(track, "delete"), {"post": "yes"})
    with pytest.raises(InvalidTeam, match="“track” must first be added again"):
        roll_back(first, by=None)
    track.save()
    HttpTool.objects.filter(name="cancel").update(arguments=cancel.arguments.replace("reason", "why"))
    with pytest.raises(InvalidTeam, match="reason"):  # Its rule would never match again.
        roll_back(first, by=None)
