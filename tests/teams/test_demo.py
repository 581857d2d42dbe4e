"""The bundled teams in the demo."""

import pytest

from agents_app.definitions.actions import import_team, publish_team
from agents_app.definitions.models import Agent, Provider, Release, Team
from agents_app.definitions.specs import live_spec, live_team
from agents_app.runtime.rehearsal import model as rehearsal
from agents_app.spec.yaml_form import bundled_teams
from support.chat.demo import ASK_FOR_A_PERSON, TOURS, side_panel
from support.conversations.actions import open_conversation
from support.conversations.models import Conversation, Customer
from support.knowledge.models import Article
from support.ops.demo_teams import add_missing
from tests.helpers.desk import add_order

from .conversation import SHOP

EARLIER_SHOP = SHOP.model_copy(update={"instructions": "From an earlier version."})


def test_a_new_demo_has_every_team_with_the_shop_as_its_default(db):
    add_missing()
    assert live_team().slug == "shop"
    assert set(Release.objects.values_list("team__slug", flat=True)) == set(bundled_teams()) == set(TOURS)
    assert set(Article.objects.values_list("team__slug", flat=True)) == {"shop", "airline"}

    Agent.objects.filter(slug="seats").update(instructions="Mine.")
    Article.objects.all().delete()
    add_missing()
    assert (Release.objects.count(), Article.objects.count()) == (len(TOURS), 0)
    assert Agent.objects.get(slug="seats").instructions == "Mine."


@pytest.mark.parametrize("edit", ["", "drafted", "published"])
def test_an_earlier_demo_gains_the_teams_and_a_new_shop_only_if_it_was_not_edited(db, edit):
    publish_team(shop := import_team(EARLIER_SHOP), by=None)
    customer = Customer.objects.create(external_id="demo-2")
    if edit:
        Agent.objects.filter(slug="orders").update(instructions="Mine.")
    if edit == "published":
        publish_team(shop, by=None)
    add_missing()
    customer.refresh_from_db()
    assert Team.objects.count() == len(TOURS)
    assert (shop.agents.get(slug="orders").instructions == "Mine.") == bool(edit)
    assert (live_spec(live_team()) == SHOP) == (customer.context == {"tier": "premium"}) == (not edit)


@pytest.fixture
def demo(desk, settings, monkeypatch):
    settings.DEMO = True
    monkeypatch.setattr(rehearsal, "PAUSE_SECONDS", 0)
    Provider.objects.all().delete()
    add_missing()
    return desk


def test_switching_teams_keeps_the_customer_and_returns_to_their_chat(demo, client):
    Customer.objects.filter(pk=demo.cleo.pk).update(context={"tier": "premium"})
    assert client.get("/chat/").text.count("Premium") == 1
    for slug in ("shop", "airline", "shop", "airline"):
        page = client.post(f"/chat/as/{demo.cleo.pk}/?team={slug}", {"resume": ""}, follow=True).text
    assert ("KA218" in page, "ORD-1" in page) == (True, False)
    assert sorted(Conversation.objects.values_list("team__slug", "context")) == [
        ("airline", {}),
        ("shop", {"tier": "premium"}),
    ]


def test_each_suggestion_gets_an_answer_and_the_customer_sees_the_handoffs(demo):
    for number in ("ORD-3", "ORD-4"):
        add_order(demo.cleo, number)
    chats = {}
    for team in Team.objects.all():
        chat = chats[team.slug] = demo.connect(open_conversation(demo.cleo, team).pk)
        for text in side_panel(demo.cleo, team)["suggestions"]:
            if text != ASK_FOR_A_PERSON:
                [reply] = chat.ask(text)
                assert not reply.startswith(("I'm not sure", "抱歉，我还不确定")), text
    assert [
        (frame["from"], frame["to"]) for frame in chats["translation"].frames if frame["type"] == "handoff"
    ] == [
        ("Reception", "Japanese translator"),
        ("Japanese translator", "Chinese translator"),
        ("Chinese translator", "English translator"),
    ]
    assert chats["airline"].said_by("agent")[0].endswith("Source: Baggage allowance")
