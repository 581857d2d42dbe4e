"""The overview with its graph, and the boxes that try a rule and a provider."""

from datetime import timedelta
from itertools import combinations

import pytest
from django.utils import timezone

from agents_app.definitions.actions import import_team, publish_team
from agents_app.definitions.models import Handoff, Provider
from agents_app.definitions.secrets import encrypt
from support.conversations.models import Event
from support.studio.graph import HEIGHT, WIDTH, team_graph
from tests.helpers.admin import form_data, page_of
from tests.helpers.engine import rule, team
from tests.helpers.provider import answer, call
from tests.helpers.teams import EVERY_PART


def test_the_graph_links_each_agent_and_arrow_to_its_form_and_keeps_boxes_apart(studio):
    studio.team = import_team(EVERY_PART)
    studio.team.agents.create(slug="lost", name="<script>失落的代理人失落的代理人", instructions="x")
    graph = team_graph(studio.team)
    kinds = sorted(arrow.kind for arrow in graph.arrows)
    assert kinds == ["conditional", "consult", "entry", "handoff", "route", "route"]
    assert [node.label for node in graph.nodes if "unreachable" in node.kind] == ["<script>失落的代理…"]
    studio.team.routes.create(name="Again", target=studio.team.entry_agent)
    assert len({arrow.path for arrow in team_graph(studio.team).arrows}) == 7
    for one, other in combinations(graph.nodes, 2):
        assert abs(one.x - other.x) > WIDTH or abs(one.y - other.y) > HEIGHT
    page = studio.get().text
    assert "<script>失" not in page
    for row in (*studio.team.agents.all(), *Handoff.objects.filter(source__team=studio.team)):
        assert f'<a href="{page_of(row)}" class=' in page


@pytest.mark.parametrize(("page", "queries"), [("", 34), ("publish/", 23), ("history/", 17)])
@pytest.mark.parametrize("size", [3, 30])
def test_a_page_costs_the_same_queries_however_large_the_team(
    studio, django_assert_num_queries, page, queries, size
):
    edges = {
        "handoffs": [{"to": "a0", "description": "Back."}],
        "consults": [{"agent": "a0", "description": "Ask."}],
    }
    agents = [
        {
            "slug": f"a{number}",
            "name": "A",
            "instructions": "x",
            "rules": [rule("input", "x")],
            **(edges if number else {}),
        }
        for number in range(size)
    ]
    publish_team(
        import_team(team(entry="a0", agents=agents, routes=[{"name": "R", "to": "a1"}] * size)), by=None
    )
    studio.get(page)
    with django_assert_num_queries(queries):
        studio.get(page)


def test_hits_are_counted_for_each_rule_of_each_team_for_a_week(desk, model, studio):
    rules = [rule("input", "spam", name="123"), rule("input", kind="judge", question="?", name="Judge")]
    desk.run_team(team(slug="other", rules=rules))
    desk.chat().ask("spam")
    desk.run_team(team(rules=rules))
    model.will(answer("Down", status=400), "Hi.")
    for text in ("spam", "spam", "spam", "Hello"):
        desk.chat().ask(text)
    old = Event.objects.filter(kind="guardrail", data__action="block").latest("pk")
    Event.objects.filter(pk=old.pk).update(at=timezone.now() - timedelta(days=8))
    assert [(row.hits, row.failures) for row in studio.get().context["rules"]] == [(2, 0), (0, 1)]
    assert "0, and 1 failed checks" in studio.browser.get("/admin/definitions/rule/").text
    assert "2 hits in live chats" in studio.browser.get(page_of(studio.team.rules.first())).text


@pytest.mark.parametrize(
    ("fields", "sample", "verdict"),
    [
        ({"terms": "free gift", "reply": "No gifts."}, "ＦＲＥＥ gift?", "The customer reads: No gifts."),
        ({"terms": "free gift"}, "freezer", "Passes."),
        (
            {"kind": "personal_data", "detects": "email", "action": "mask"},
            "<i>a@b.co",
            "&lt;i&gt;[email ••••]",
        ),
        ({"kind": "repetition", "limit": 2}, "hi\r\nhi\r\nhi", "3 times in a row"),
        ({"kind": "flood", "limit": 2, "action": "escalate"}, "a\nb\nc", "Passed to a person"),
        (
            {"kind": "condition", "stage": "tool_arguments", "condition": "amount > 5"},
            '{"amount": 6}',
            "Blocked",
        ),
        ({"kind": "condition", "stage": "tool_arguments", "condition": "amount > 5"}, "six", "as JSON"),
        ({"kind": "judge", "question": "Rude?", "action": "flag"}, "Fool", "It is an insult."),
        ({"kind": "pattern", "terms": "("}, "x", "is not a valid pattern"),
        ({"terms": "x"}, " ", "Write a sample"),
    ],
)
def test_a_rule_can_be_tried_before_it_is_saved(model, studio, fields, sample, verdict):
    model.will("Yes. It is an insult.")
    query = f"?team={studio.team.pk}"
    data = form_data(studio.browser, f"/admin/definitions/rule/add/{query}") | fields | {"sample": sample}
    assert verdict in studio.browser.post(f"/admin/definitions/rule/try/{query}", data).text
    assert not studio.team.rules.exists()


@pytest.mark.parametrize("style", ["chat_completions", "responses"])
@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (call("ping"), "called a tool as asked"),
        (answer("Pong"), "but called no tool"),
        (answer("Wrong key sk-private", status=401), "HTTP 401: Wrong key [key]. Check the API key."),
    ],
)
def test_a_provider_can_be_tested(model, studio, style, reply, verdict):
    Provider.objects.update(style=style, encrypted_key=encrypt("sk-private"))
    model.will(reply)
    assert verdict in studio.browser.post(f"/admin/studio/providers/{Provider.objects.get().pk}/test/").text
    assert model.authorizations == ["Bearer sk-private"]
