"""Conditions, references, warnings and diffs."""

from functools import partial
from pathlib import Path

import pytest

from agents_app.runtime.tools import TOOLS
from agents_app.spec.advice import warnings
from agents_app.spec.conditions import clauses, holds
from agents_app.spec.diff import TEAM_PART, changes_between, with_parts
from agents_app.spec.references import check_references
from agents_app.spec.validation import InvalidTeam
from agents_app.spec.yaml_form import dump_team, load_team
from tests.helpers.engine import team
from tests.helpers.teams import EVERY_PART, EVERY_PART_YAML

CHECK = partial(check_references, tools=TOOLS, providers=[])
VALUES = {
    "tier": "Premium",
    "days": 2,
    "total": "49.90",
    "new": True,
    "shop": "Tom and Co",
    "eta": {"days": 1},
}


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("tier is premium", True),
        ("context.tier == 'ＰＲＥＭＩＵＭ'", True),
        ("tier is not premium", False),
        ("tier is one of gold, premium and days<3", True),
        ("tier is not one of gold, premium", False),
        ("tier is premium AND days >= 3", False),
        ("total > 5 and days = 2.0 and eta.days <= 1", True),
        ('shop is "Tom and Co" and new is yes', True),
        ("tier is set and stage is not set", True),
        ("tier is\u00a0 not ‘gold’", True),
        ("total is 49.9", True),
        ("stage < 3", False),
        ("stage != open", True),
    ],
)
def test_conditions(condition, expected):
    assert holds(condition, VALUES) is expected


@pytest.mark.parametrize(
    "condition", ["premium", "tier is", "days < few", "a is b or c is d", "a => 3", "a is ''"]
)
def test_a_condition_that_could_be_misread_is_refused(condition):
    with pytest.raises(ValueError, match=r"such as|needs"):
        clauses(condition)


def test_every_key_survives_export_and_import():
    assert load_team(dump_team(EVERY_PART).encode()).digest == EVERY_PART.digest
    assert warnings(EVERY_PART) == []


def test_the_example_in_the_docs_is_a_sound_team():
    page = (Path(__file__).parents[2] / "docs/team-files.md").read_text()
    example = load_team(page.split("```")[1].removeprefix("yaml").encode(), CHECK)
    assert (example.slug, warnings(example)) == ("bakery", [])


@pytest.mark.parametrize(
    ("right", "wrong", "problem"),
    [
        ("{{ context.tier }}", "{{ context.teir }}", "“{{ context.teir }}” cannot be filled in"),
        ("{{ context.tier }}", "{{ context.tier|upper }}", "cannot be filled in"),
        ("{{ context.tier }}", "{{ tier }}", "{{ context.tier }}, {{ context.stage }}"),
        ("{{ context.tier }}", "{% if x %}", "cannot be filled in"),
        ("需要 {{ output.eta_days }}", "需要 {{ output.eta }}", "cannot be filled in"),
        ("default: standard", "default: gold", "It must be one of standard, premium"),
        ("name: is_new", "name: handoff_count", "has this field already"),
        ("when: tier is premium", "when: tier is gold", "“tier” takes one of"),
        ("when: tier is premium", "when: tier > 3", "not a number"),
        ("when: tier is premium", "when: level is 3", "no context field “level”"),
        ("sets: {stage: refund}", "sets: {tier: premium}", "may not set “tier”"),
        ("while_with: [front]", "while_with: [back]", "“back” is not in the team"),
        ("to_person: true", "to_person: true, to: front", "either to an agent or to a person"),
        ("language: zh", "language: Chinese", "not a language code"),
        ("condition: eta_days < 3", "condition: eta < 3", "It has eta_days, text"),
        ("condition: amount > 900", "condition: total > 900", "It has amount, order_id, reason"),
        ("limit: 2000, action: flag", "limit: 2000, action: mask", "can be masked"),
        ("stage: input, kind: flood", "stage: output, kind: flood", "can check only input"),
        ("kind: keywords, terms: [darn]", "kind: keywords, terms: [darn], limit: 3", "does not take this"),
        ("name: Every part", r'name: "\U99999999"', "does not exist"),
        ("slug: every", r'slug: "\ud800"', "does not exist"),
        ("temperature: 0,", "temperature: nan,", "finite number"),
    ],
)
def test_a_fault_is_named_with_its_line(right, wrong, problem):
    line = EVERY_PART_YAML[: EVERY_PART_YAML.index(right)].count("\n") + 1
    assert any(each.line == line and problem in str(each) for each in problems_with(right, wrong))


@pytest.mark.parametrize(
    ("right", "wrong", "problem"),
    [
        ("{name: priority,", "{name: tier,", "the model may not set"),
        ("{name: priority,", "{name: intent,", "is taken"),
        ("stage: tool_arguments", "stage: tool_result", "has acted by the time of its result"),
        ("tools: [request_refund]\n", "tools: [escalate]\n", "No rule checks escalate"),
        ("tool: start_refund", "tool: escalate", "Two tools or handoffs have the name “escalate”"),
        ("{to: money, description: Always.", "{to: check, description: Always.", "an agent that may answer"),
        ("set_by: [model]", "set_by: [shop]", "set_context needs a context field"),
        ('{"type": "string"}', '{"$ref": "https://a.test/s"}', "may not use “$ref”"),
        ('{"type": "string"}', '{"pattern": "(a+)+$"}', "may not use “pattern”"),
        ('{"type": "string"}', '{"type": "text"}', "faulty at $.properties.text.type"),
        ('{"type": "string"}', "[" * 5000, "nested more than"),
        ('{"type": "string"}', "{type}", "not JSON"),
    ],
)
def test_a_team_that_could_not_run_safely_is_refused(right, wrong, problem):
    assert problem in " ".join(map(str, problems_with(right, wrong)))


def problems_with(right, wrong):
    with pytest.raises(InvalidTeam) as invalid:
        load_team(
            EVERY_PART_YAML.replace(right, wrong).encode(),
            CHECK,
        )
    return invalid.value.problems


def overlapping(one, other):
    agents = [agent.model_dump() for agent in team().agents]
    agents.append(agents[1] | {"slug": "returns", "name": "Returns"})
    agents[0]["handoffs"] = [{"to": "refunds", "description": one}, {"to": "returns", "description": other}]
    return team(agents=agents)


@pytest.mark.parametrize(
    ("spec", "warning"),
    [
        (team(triage={"handoffs": []}), "Nothing leads to Refunds"),
        (
            team(
                context=[{"name": "why", "set_by": ["model"]}],
                edge={"sees": "customer", "fields": [{"name": "why"}]},
            ),
            "reads what Triage writes",
        ),
        (team(refunds={"handoffs": [], "tools": []}), "Refunds is a dead end"),
        (
            team(
                refunds={"handoffs": [], "tools": []},
                routes=[{"name": "R", "keywords": ["hi"], "to": "triage"}],
            ),
            "Refunds is a dead end",
        ),
        (overlapping("Use for refunds and returns.", "Use for returns, or refunds"), "much the same words"),
        (overlapping("处理退款和退货问题", "处理退货和退款问题"), "much the same words"),
        (
            team(routes=[{"name": "All", "to": "triage"}, {"name": "Late", "to": "refunds"}]),
            "“Late” never runs",
        ),
    ],
)
def test_what_will_run_but_looks_wrong_gets_a_warning(spec, warning):
    (given,) = warnings(spec)
    assert warning in given


def test_descriptions_that_share_only_their_framing_get_none():
    assert (
        warnings(
            overlapping(
                "Use when the customer wants a refund.",
                "Use when the customer wants a return label for a parcel.",
            )
        )
        == []
    )


def test_a_diff_names_each_changed_value_and_parts_can_be_taken_alone():
    live = team()
    draft = team(name="New", edge={"sees": "full"}, refunds={"instructions": "Be strict."})
    assert [(change.part, change.place, change.after) for change in changes_between(live, draft)] == [
        (TEAM_PART, "Name", "New"),
        ("triage", "Handoff to “refunds” > Sees", "full"),
        ("refunds", "Instructions", "Be strict."),
    ]
    assert with_parts(live, draft, ["refunds"]) == team(refunds={"instructions": "Be strict."})
    assert with_parts(live, draft, [TEAM_PART, "triage", "refunds"]) == draft
