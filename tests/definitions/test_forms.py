"""Building a team's parts in the admin's forms."""

import pytest

from agents_app.definitions.actions import import_team
from agents_app.definitions.models import Agent, Consultation, ContextField, Handoff, Route, Rule, Team
from agents_app.definitions.specs import draft_spec
from agents_app.spec.output import schema_of
from tests.helpers.admin import add, errors_of, filled_in, form_data, page_of, submit
from tests.helpers.desk import browser_of, staff
from tests.helpers.engine import team
from tests.helpers.races import race
from tests.helpers.teams import EVERY_PART


@pytest.fixture
def edda(db):
    return browser_of(staff("Edda", "editor"))


def test_every_part_comes_through_its_form_unchanged(edda):
    every = import_team(EVERY_PART)
    for kind in (Team, ContextField, Agent, Handoff, Consultation, Route, Rule):
        for row in kind.objects.all():
            assert submit(edda, row).redirect_chain == [(f"/admin/studio/{every.pk}/", 302)], row
    assert (draft_spec(Team.objects.get()), every.edits.count()) == (EVERY_PART, 1)


def test_each_kind_of_part_can_be_added_in_plain_words(edda):
    import_team(EVERY_PART)
    small = import_team(team(triage={"handoffs": []}))
    triage, refunds = small.agents.values_list("pk", flat=True)
    add(
        edda,
        "contextfield",
        small,
        name="tier",
        type="choice",
        choices="basic\r\n\r\ngold ",
        set_by=["handoff"],
    )
    words = {
        "fields": "why：Their reason\r\nmood (calm,angry)",
        "sets": "tier: gold",
        "when": "tier is not set",
    }
    add(edda, "handoff", small, source=triage, target=refunds, description="For refunds.", **words)
    add(edda, "consultation", small, source=refunds, target=triage, description="Knows all.")
    add(edda, "route", small, name="Last", target=triage)
    add(edda, "route", small, name="First", position=1, keywords="lawyer\r\n律师", to_person="on")
    add(edda, "rule", small, name="Long", kind="length", limit=9, terms="left over", action="flag")
    spec = draft_spec(small)
    edge = spec.agents[0].handoffs[0]
    assert (spec.context[0].choices, edge.sets) == (("basic", "gold"), {"tier": "gold"})
    assert [(field.description, field.choices) for field in edge.fields] == [
        ("Their reason", ()),
        ("", ("calm", "angry")),
    ]
    assert [(route.name, route.keywords) for route in spec.routes] == [
        ("First", ("lawyer", "律师")),
        ("Last", ()),
    ]
    assert (spec.agents[1].consults[0].agent, spec.rules[0].limit, spec.rules[0].terms) == ("triage", 9, ())


@pytest.mark.parametrize(
    ("kind", "change", "problem"),
    [
        (Team, {"instructions": "{{ context.nope }}"}, "cannot be filled in"),
        (Agent, {"instructions": "{{ context.nope }}"}, "{{ context.tier }}"),
        (Agent, {"top_p": 3}, "less than or equal to 1"),
        (ContextField, {"default": "gold"}, "one of standard, premium"),
        (ContextField, {"name": "Tier"}, "lower-case"),
        (Handoff, {"when": "tier is gold"}, "one of standard, premium"),
        (Handoff, {"sets": "tier = premium"}, "may not set"),
        (Handoff, {"sets": "stage"}, "Write it like this"),
        (Handoff, {"fields": "tier"}, "the model may not set"),
        (Handoff, {"fields": "two words"}, "Write it like this"),
        (Route, {"patterns": "(?=x)"}, "not a valid pattern"),
        (Route, {"keywords": "human, manager"}, "a line of its own"),
        (Rule, {"terms": "骗子，诈骗"}, "a line of its own"),
        (Agent, {"instructions": "{context.tier}"}, "cannot be filled in"),
        (Agent, {"output_schema": "days (int)"}, "The types are text, number, whole number"),
        (Rule, {"terms": ""}, "needs this"),
    ],
)
def test_a_fault_is_shown_beside_its_field_and_nothing_is_saved(edda, kind, change, problem):
    every = import_team(EVERY_PART)
    assert problem in errors_of(submit(edda, kind.objects.first(), **change))[next(iter(change))]
    assert draft_spec(Team.objects.get(pk=every.pk)) == EVERY_PART


def test_a_form_asks_for_the_team_and_takes_no_agent_of_another(edda):
    assert "Add a team</a> first" in edda.get("/admin/definitions/agent/add/").text
    every, small = import_team(EVERY_PART), import_team(team())
    assert f'href="?team={small.pk}"' in edda.get("/admin/definitions/rule/add/").text
    stranger = every.agents.first().pk
    assert "target" in errors_of(add(edda, "route", small, name="R", target=stranger))
    assert "agent" in errors_of(add(edda, "rule", small, name="R", terms="x", reply="No.", agent=stranger))


def test_renaming_an_agent_keeps_its_routes_and_deleting_it_does_not_widen_them(edda):
    every = import_team(EVERY_PART)
    submit(edda, Agent.objects.get(slug="front"), slug="desk")
    assert draft_spec(every).routes[1].while_with == ("desk",)
    Team.objects.update(entry_agent=Agent.objects.get(slug="money"))
    page = edda.post(page_of(Agent.objects.get(slug="desk"), "delete"), {"post": "yes"}, follow=True)
    assert "The agent “desk” is not in the team" in page.text


def test_an_import_keeps_rows_that_stay_and_takes_the_files_order(db):
    small = import_team(team())
    before = set(Handoff.objects.values_list("pk"))
    turned = team(agents=[agent.model_dump() for agent in reversed(team().agents)])
    import_team(turned)
    assert (draft_spec(small), set(Handoff.objects.values_list("pk"))) == (turned, before)


def test_a11_an_editor_whose_handoff_was_deleted_meanwhile_can_still_save(edda):
    import_team(team())
    triage = Agent.objects.get(slug="triage")
    stale = form_data(edda, page_of(triage)) | {"instructions": "Mine", "handoffs-0-description": "My words"}
    edda.post(page_of(triage.handoffs.get(), "delete"), {"post": "yes"})
    warned = edda.post(page_of(triage), stale)
    assert "Someone else has saved this" in warned.text
    assert edda.post(page_of(triage), filled_in(warned)).status_code == 302
    assert (Agent.objects.get(pk=triage.pk).instructions, triage.handoffs.get().description) == (
        "Mine",
        "My words",
    )


def test_a11_of_two_saves_in_the_same_instant_one_is_warned(transactional_db):
    import_team(team())
    path = page_of(Agent.objects.get(slug="triage"))
    editors = [browser_of(staff(name, "editor")) for name in ("Edda", "Ezra")]
    data = form_data(editors[0], path)
    saves = [
        lambda editor=editor, text=text: editor.post(path, data | {"instructions": text}).status_code
        for editor, text in zip(editors, ("Hers", "His"), strict=True)
    ]
    statuses, _ = race(saves, pause_after="agents_app.definitions.admin.overwrites._version_of")
    assert sorted(statuses) == [200, 302]


def test_a_structured_output_is_typed_as_lines_and_shown_as_lines(edda):
    small = import_team(team())
    agent, lines = small.agents.first(), "message (text, required): 告诉顾客\neta_days (whole number)"
    submit(edda, agent, output_schema=lines, output_template="{{ output.message }}")
    assert schema_of(draft_spec(small).agents[0].output_schema) == {
        "type": "object",
        "properties": {
            "message": {"type": "string", "description": "告诉顾客"},
            "eta_days": {"type": "integer"},
        },
        "required": ["message"],
    }
    assert form_data(edda, page_of(agent))["output_schema"] == lines


def test_a_new_providers_key_survives_an_error_in_another_field(admin_client):
    path = "/admin/definitions/provider/add/"
    refused = admin_client.post(path, form_data(admin_client, path) | {"name": "Big", "api_key": "sk-new"})
    assert 'name="api_key" value="sk-new"' in refused.text
