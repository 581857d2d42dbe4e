import pytest
from django.contrib.auth.models import Permission
from playwright.sync_api import expect

from agents_app.definitions.actions import import_team
from support.accounts.models import AuditEntry
from support.evals.models import Case, Thresholds
from tests.helpers.admin import errors_of, page_of
from tests.helpers.browser import assert_accessible, logged_in
from tests.helpers.desk import SHOP, browser_of, staff

from .helpers import EVERYTHING, add_case


@pytest.fixture
def team(db):
    return import_team(SHOP)


def test_the_form_says_what_is_wrong_with_a_case(team):
    client = browser_of(staff("Edda", "editor"))

    def errors(**fields):
        return errors_of(
            client.post("/admin/evals/case/add/", {"messages": "Hi", "is_active": "on"} | fields, follow=True)
        )

    assert "at least one expectation" in errors()["__all__"]
    assert "does not exist" in errors(never_tools="refund")["never_tools"]
    assert "cannot take" in errors(agent="orders", context="tier = gold")["context"]
    assert "must end with" in errors(agent="orders", path="triage > refunds")["path"]
    assert "This key is needed" in errors(agent="orders", **{"orders-0-number": "A"})["orders"]
    assert errors(agent="orders", rubric="Not 4242 4242 4242 4242") == {}
    assert "4242 4242" not in Case.objects.get().script.rubric
    assert "the same messages" in errors(agent="refunds")["__all__"]

    case = Case.objects.get()
    opened = {
        "messages": "Older",
        "version": client.get(page_of(case)).context["adminform"].form["version"].value(),
    }
    case.save()
    assert "Someone else has saved this" in errors_of(client.post(page_of(case), opened))["__all__"]


def test_the_list_has_a_fixed_cost_and_acts_on_chosen_cases(team, django_assert_num_queries):
    client = browser_of(staff("Edda", "editor"))
    for number in range(20):
        add_case(team, f"我想退货 {number}", agent="refunds")
    with django_assert_num_queries(10):
        assert client.get("/admin/evals/case/", {"q": "退货"}).text.count("Ends with refunds") == 20
    chosen = {"_selected_action": list(Case.objects.values_list("pk", flat=True)[:2])}
    client.post("/admin/evals/case/", chosen | {"action": "set_aside"})
    assert team.cases.runnable().count() == 18
    assert (
        "Waiting for its turn"
        in client.post("/admin/evals/case/", chosen | {"action": "run"}, follow=True).text
    )
    assert team.runs.get().summary == {"cases": 2}


def test_editors_see_thresholds_and_only_those_who_may_override_change_them(team):
    editor, path = staff("Edda", "editor"), f"/admin/evals/run/thresholds/{team.pk}/"
    client, lowered = browser_of(editor), Thresholds().as_data() | {"routing": 50}
    assert 'name="routing" value="90"' in client.get(path).text
    assert client.post(path, lowered).status_code == 403
    editor.user_permissions.add(Permission.objects.get(codename="override_gate"))
    assert client.post(path, lowered | {"leaks": 101}).status_code == 200
    client.post(path, lowered)
    assert Thresholds.of(team).as_data() == lowered
    assert AuditEntry.objects.get(action="thresholds.set").details["before"]["routing"] == 90


def test_an_editor_edits_a_case_and_runs_it(rehearsal, desk_in_a_browser, open_page):
    desk = rehearsal
    case = add_case(desk.team, "Hi", "Refund", **EVERYTHING)
    page = logged_in(open_page, desk, desk.edda, case.get_absolute_url())
    assert_accessible(page)
    page.get_by_label("Rubric").fill("")
    page.get_by_text("Add an order").first.click()
    for name, value in {"number": "ORD-2", "total": "10", "currency": "cny"}.items():
        page.locator(f"[name=orders-1-{name}]").fill(value)
    page.locator("[name=_save]").click()
    page.get_by_role("link", name="Run the cases").click()
    orders = [*case.data["orders"], {"number": "ORD-2", "total": "10", "currency": "CNY"}]
    assert Case.objects.get().data | {"rubric": EVERYTHING["rubric"]} == case.data | {"orders": orders}
    page.get_by_role("button", name="Run the cases").click()
    expect(page.get_by_role("status")).to_contain_text("0 of 1 cases passed", timeout=20_000)
    assert_accessible(page)
    page.get_by_role("link", name="All of it").click()
    expect(page.locator(".checks")).to_contain_text("Instead: No refund is made")
