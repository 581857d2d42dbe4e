from unittest.mock import patch

import pytest
from django.contrib import admin
from django.contrib.auth.models import User

from agents_app.definitions import actions
from agents_app.definitions.endpoints import load_endpoints
from agents_app.definitions.models import Agent, Handoff, Provider, Release, Rule, Team
from agents_app.definitions.specs import draft_spec
from agents_app.spec.validation import InvalidTeam
from support.refunds.models import RefundPolicy
from tests.helpers.admin import add_one_of_everything, submit
from tests.helpers.desk import SHOP, browser_of, everything_stored


@pytest.fixture
def root(desk):
    return browser_of(User.objects.create_superuser("root"))


def test_a_saved_draft_reaches_customers_only_once_it_is_published(desk, model):
    edda, triage, chat = browser_of(desk.edda), Agent.objects.get(slug="triage"), desk.chat()
    model.will("One.", "Two.")
    changes = {"instructions": "Be a pirate.", "handoffs-0-description": "For treasure."}
    assert "has unpublished changes" in submit(edda, triage, "_continue", **changes).text
    chat.ask("Hello")
    assert "pirate" not in model.sent()
    assert "Release 2 of Customer support is live" in submit(edda, triage, "_publish").text
    chat.ask("Hello again")
    assert "Be a pirate." in model.said_by("system")[0]
    assert "For treasure." in model.sent()
    assert Release.objects.latest("number").published_by == desk.edda


def test_saving_without_a_change_makes_no_release(desk, root):
    for kind in (Team, Agent, Handoff, Rule):
        for row in kind.objects.all():
            assert "Release 1 of Customer support is live" in submit(root, row, "_publish").text
    assert draft_spec(desk.team) == SHOP


def test_a_broken_team_is_saved_but_not_published(desk, root):
    page = submit(root, desk.team, "_publish", entry_agent="", name="Renamed").text
    assert "Saved, but not published. Choose the team&#x27;s entry agent." in page
    assert (Team.objects.get().name, Release.objects.count()) == ("Renamed", 1)


def test_forms_refuse_what_could_not_be_published(desk, root):
    assert "is not a valid pattern" in submit(root, Rule.objects.first(), terms="(?=x)").text
    assert "has this slug" in submit(root, Agent.objects.first(), slug="orders").text
    assert (
        "without /chat/completions"
        in submit(root, Provider.objects.get(), base_url="http://a/chat/completions").text
    )
    handoff = Handoff.objects.first()
    assert "Choose another agent" in submit(root, handoff, target=handoff.source_id).text
    assert draft_spec(desk.team) == SHOP


def test_a_publish_does_not_replace_one_that_came_in_between(desk):
    def publish_meanwhile(spec):
        with patch.object(actions, "check_team"):
            Team.objects.update(name="Theirs")
            actions.publish_team(desk.team, by=None)

    Team.objects.update(name="Mine")
    with (
        patch.object(actions, "check_team", publish_meanwhile),
        pytest.raises(InvalidTeam, match="Someone else"),
    ):
        actions.publish_team(desk.team, by=desk.edda)
    assert Team.objects.get().live_release.snapshot["name"] == "Theirs"


def test_a_providers_key_is_used_but_never_shown_stored_or_sent_elsewhere(desk, model, root):
    provider = Provider.objects.get()
    submit(root, provider, api_key="sk-private")
    assert "sk-private" not in submit(root, provider, "_continue", timeout=20).text + everything_stored()
    assert "Enter the key again" in submit(root, provider, base_url="http://127.0.0.1:1/v1").text
    model.will("Hi.")
    desk.chat().ask("Hello")
    assert model.authorizations == ["Bearer sk-private"]


def test_the_environments_provider_lasts_as_long_as_its_variables(db, settings):
    settings.ENVIRONMENT_PROVIDER = {"base_url": "", "api_key": "sk-private", "model": ""}
    actions.add_environment_provider()
    assert (load_endpoints()[""].style, load_endpoints()[""].api_key) == ("responses", "sk-private")
    assert "sk-private" not in everything_stored()
    settings.ENVIRONMENT_PROVIDER = {}
    assert load_endpoints() == {}
    settings.DEMO = True
    assert load_endpoints()[""].style == "rehearsal"


def test_a_refund_limit_is_typed_in_whole_units(desk, root):
    policy = RefundPolicy.objects.get()
    assert "at most 2 decimal places" in submit(root, policy, order_limit="1.234").text
    submit(root, policy, order_limit="49.90", daily_cap="1000")
    submit(root, policy)
    assert RefundPolicy.objects.get().order_limit == 49_90


def test_every_admin_page_opens(desk, root):
    add_one_of_everything(desk)
    for model, model_admin in admin.site._registry.items():
        base = f"/admin/{model._meta.app_label}/{model._meta.model_name}"
        pages = ["/", "/?q=a", f"/{model.objects.first().pk}/change/"]
        assert [root.get(base + page, follow=True).status_code for page in pages] == [200] * 3, model_admin
        assert root.get(f"{base}/add/").status_code in (200, 403)
        assert root.get(f"{base}/nonsense/change/").status_code in (302, 404)


def test_a_provider_that_the_live_release_names_cannot_be_deleted(desk, root):
    provider = Provider.objects.get()
    Agent.objects.update(provider=provider)
    actions.publish_team(desk.team, by=None)
    Agent.objects.update(provider=None)
    path = f"/admin/definitions/provider/{provider.pk}/delete/"
    assert "Release 2 of Customer support, which is live" in root.post(path, {"post": "yes"}).text
    actions.publish_team(desk.team, by=None)
    root.post(path, {"post": "yes"})
    assert not Provider.objects.exists()


def test_a11_the_second_of_two_editors_is_warned_and_loses_nothing(desk, root):
    triage = Agent.objects.get(slug="triage")
    stale = (
        root.get(f"/admin/definitions/agent/{triage.pk}/change/").context["adminform"].form["version"].value()
    )
    submit(root, Handoff.objects.first(), description="Theirs")
    warned = submit(root, triage, "_publish", version=stale, instructions="Mine")
    assert "Someone else has saved this" in warned.text
    assert "Mine</textarea>" in warned.text
    assert (Agent.objects.filter(instructions="Mine").count(), Release.objects.count()) == (0, 1)
    submit(root, triage, version=warned.context["adminform"].form["version"].value(), instructions="Mine")
    assert Agent.objects.filter(instructions="Mine").count() == 1


def test_a_team_is_built_from_nothing_and_reached_in_the_chat(desk, model):
    edda = browser_of(desk.edda)

    def add(kind, **fields):
        inlines = {
            f"{name}-{count}_FORMS": 0 for name in ("consults", "handoffs") for count in ("TOTAL", "INITIAL")
        }
        return edda.post(
            f"/admin/definitions/{kind}/add/", fields | inlines | {"_publish": 1}, follow=True
        ).text

    assert "Add an agent to the team first" in add("team", name="Florist", slug="florist")
    assert edda.get("/chat/?team=florist").status_code == 503
    team = Team.objects.get(slug="florist")
    assert "Release 1 of Florist" in add(
        "agent", team=team.pk, name="Fern", slug="fern", instructions="Sell ferns."
    )
    edda.post("/chat/socket/")
    model.will("Ferns!")
    desk.connect(edda.post("/chat/socket/?team=florist").json()["id"]).ask("Hello")
    assert model.said_by("system")[0].startswith("Sell ferns.")
