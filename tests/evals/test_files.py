from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from agents_app.definitions.actions import import_team
from support.core.errors import Refused
from support.evals.exporting import FORMS, export_cases
from support.evals.importing import import_cases
from support.evals.models import Case
from support.evals.reading import read_cases
from tests.helpers.desk import SHOP, browser_of, everything_stored, staff

from .helpers import EVERYTHING, add_case


@pytest.fixture
def team(db):
    return import_team(SHOP)


def imported(team, content, name="cases.csv"):
    return import_cases(
        team, read_cases(BytesIO(content.encode() if isinstance(content, str) else content), name), by=None
    )


@pytest.mark.parametrize("form", FORMS)
def test_an_export_imports_to_the_same_cases(team, form):
    add_case(team, "=1+1 | 你好", "a\n---\n\\---\nb", **EVERYTHING)
    add_case(team, "'@no", blocked=False, says=["-5", "no"])
    Case.objects.filter(pk=add_case(team, "007", agent="a person").pk).update(is_active=False)
    before = list(Case.objects.order_by("pk").values_list("data", "is_active"))
    export_cases(team, form, file := BytesIO())
    assert len(imported(team, file.getvalue(), f"x.{form}").unchanged) == 3
    Case.objects.all().delete()
    imported(team, file.getvalue(), f"x.{form}")
    assert list(Case.objects.order_by("pk").values_list("data", "is_active")) == before
    assert b",=1" not in file.getvalue()


def test_a_case_too_long_for_a_cell_is_not_cut_short(team):
    add_case(team, *["word " * 790] * 9)
    with pytest.raises(Refused, match="Export as YAML"):
        export_cases(team, "xlsx", BytesIO())


def test_an_import_masks_warns_and_updates_only_its_own_columns(team):
    text = "Mine\nText;Intent;notes\nCard 4242 4242 4242 4242;Refunds;\n;;\nHi;sales;\nHi;sales;\nHey;;\n"
    plan = imported(team, text)
    assert (len(plan.added), len(plan.warnings)) == (3, 3)
    assert "4242 4242" not in everything_stored()
    assert str(imported(team, "messages,blocked\nHi,否\n")) == "Cases added: 0. Updated: 1. Unchanged: 0."
    assert Case.objects.get(words="\nHi").data == {"messages": ["Hi"], "agent": "sales", "blocked": False}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "agent\norders\n", "The header lacks messages"),
        ("a.csv", "messages,agent\n", "holds no case"),
        ("a.csv", "messages,agent\nHi,orders\n,orders\n", "Row 3: messages: Write a message"),
        ("a.csv", "messages,blocked\nHi,maybe\n", "Row 2: blocked: Write yes or no"),
        ("a.csv", "messages,agent\nHi,orders\nHi,refunds\n", "Row 3: Row 2 is the same case"),
        ("a.csv", "messages,orders\nHi,ORD-1 for 5\n", "Write it like this: number=ORD-1"),
        ("a.csv", "messages,orders\nHi,number=A total=1.234 currency=USD\n", "at most 2 decimal places"),
        (
            "a.yaml",
            "cases:\n  - messages: Hi\n  - messages: Ho\n    agnet: x\n",
            "Line 3: agnet: This key is not",
        ),
        ("a.yaml", "- {messages: Why?, agent: x}", "put quotes around"),
        ("a.yaml", "slug: shop\n", "a list of cases"),
        ("a.yaml", "- messages: {a: b}\n  orders: [[x]]\n", "Expected a list"),
        pytest.param("a.yaml", "#" * (2**21 + 1), "larger than 2 MiB", id="large"),
    ],
)
def test_a_faulty_file_names_its_fault(name, content, message):
    with pytest.raises(Refused, match=message):
        read_cases(BytesIO(content.encode()), name)


def test_the_admin_previews_before_it_imports(team):
    client, path = browser_of(staff("Remy", "reviewer")), "/admin/evals/case/import/"
    file = SimpleUploadedFile("a.csv", "消息,意图\n<b>我想退货,refunds\n".encode())
    preview = client.post(path, {"team": team.pk, "file": file})
    assert "&lt;b&gt;我想退货" in preview.text
    assert not Case.objects.exists()
    confirmation = {"team": team.pk, "previewed": preview.context["carried"]}
    assert "Cases added: 1" in client.post(path, confirmation, follow=True).text
    assert "Cases added: 0" in client.post(path, confirmation, follow=True).text
    assert "no longer valid" in client.post(path, confirmation | {"previewed": "x"}).text
    exported = client.get("/admin/evals/case/export/", {"team": team.pk, "format": "csv"})
    assert "我想退货" in exported.getvalue().decode()
