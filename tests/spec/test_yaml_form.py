from functools import partial

import pytest

from agents_app.runtime.tools import ESCALATE
from agents_app.spec.references import check_references
from agents_app.spec.validation import InvalidTeam
from agents_app.spec.yaml_form import dump_team, load_team, read_team

SMALL = """\
slug: small
name: Small
entry: one
rules:
  - {name: Words, stage: input, kind: keywords, terms: [no, 007], reply: Sorry.}
agents:
  - slug: one
    name: 一号
    provider:
    instructions: |
      Help.
      Be kind.
"""


def problems(text):
    with pytest.raises(InvalidTeam) as invalid:
        load_team(text.encode(), partial(check_references, tools={"escalate": ESCALATE}, providers=[]))
    return str(invalid.value)


def test_the_bundled_team_survives_export_and_import():
    shop = read_team("shop")
    assert load_team(dump_team(shop).encode()) == shop


@pytest.mark.parametrize(
    "content", [SMALL.encode(), SMALL.encode("utf-8-sig"), SMALL.replace("\n", "\r\n").encode("utf-16")]
)
def test_a_file_reads_the_same_however_it_was_saved(content):
    spec = load_team(content)
    assert spec.rules[0].terms == ("no", "007")
    assert (spec.agents[0].name, spec.agents[0].instructions) == ("一号", "Help.\nBe kind.")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "Expected keys and values"),
        (SMALL + "name: Again\n", "Line 13: the key “name” appears twice"),
        (SMALL + "\tfoo: 1", "Line 13: indent with spaces"),
        (SMALL + "format: 2", "format: Input should be less than or equal to 1"),
        (SMALL + "    tool: [escalate]", "Line 13: agents > one > tool: This key is not known"),
        (
            SMALL + "    tools: [pay]",
            "Line 13: agents > one > tools: There is no tool “pay”. Choose from escalate",
        ),
        (
            SMALL + "    handoffs: [{to: two, description: x}]",
            "handoffs > two > to: The agent “two” is not in the team",
        ),
        (SMALL + "    handoffs: [{to: one, description: x}]", "hands off to itself"),
        (SMALL + "  - {slug: one, name: B, instructions: x}", "Two agents have the slug “one”"),
        (SMALL.replace("entry: one", "entry: two"), "Line 3: entry: The agent “two” is not in the team"),
        (SMALL.replace("provider:", "provider: far"), "Line 9: agents > one > provider: The provider “far”"),
        (SMALL.replace("keywords, terms: [no", "pattern, terms: ['('"), "“(” is not a valid pattern"),
        (SMALL.replace("keywords, terms: [no", "pattern, terms: ['a*'"), "would match everything"),
        (
            SMALL.replace(", reply: Sorry.", ""),
            "Line 5: rules > Words > reply: A rule that blocks needs a reply",
        ),
        ("a: &a [x]\nb: *a", "Line 2: aliases are not supported"),
        ("[" * 5000, "nested more than 16 deep"),
        pytest.param("#" * 2**21, "1 MiB at most", id="huge"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(text, problem):
    assert problem in problems(text)


def test_another_encoding_is_named():
    with pytest.raises(InvalidTeam, match="Save it as UTF-8"):
        load_team(SMALL.encode("gbk"))
