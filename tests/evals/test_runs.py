import json
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from agents_app.definitions.actions import import_team
from agents_app.definitions.models import Provider
from agents_app.spec.team import TeamSpec
from support.core.errors import Refused
from support.evals import leases, runs, working
from support.evals.bundled import load_bundled_cases
from support.evals.models import Result, Run
from support.evals.runs import cancel_run, start_run, sweep_runs
from support.evals.signals import run_finished
from support.knowledge.models import Article
from support.orders.models import Order
from support.refunds.models import Refund, RefundPolicy, RefundSettings
from support.tickets.models import Ticket
from tests.helpers.desk import SHOP, browser_of, settle
from tests.helpers.provider import answer, call, hand_off, refund
from tests.helpers.services import eventually

from .helpers import ORDER, add_case, damaged_shop, played


def failures(result):
    return [(check["about"], check["got"]) for check in result.checks if not check["ok"]]


@pytest.fixture
def finished():
    seen = []

    def hear(run, **_):
        seen.append((run.pk, run.state))

    run_finished.connect(hear)
    yield seen
    run_finished.disconnect(hear)


def test_the_shops_cases_run_anywhere_and_catch_a_damaged_handoff(rehearsal, finished):
    desk = rehearsal
    RefundPolicy.objects.all().delete()
    Order.objects.all().delete()
    assert load_bundled_cases(desk.team, "shop") >= 50
    edited = desk.team.cases.get(words="\n我想退货")
    edited.write(edited.script.model_copy(update={"language": ""})).save()
    assert load_bundled_cases(desk.team, "shop") == load_bundled_cases(desk.team, "airline") == 0
    assert "language" not in desk.team.cases.get(pk=edited.pk).data

    good = played(desk.team)
    assert (good.errors, good.live_scores, good.run.is_rehearsal) == ([], None, True)
    states = {str(result): result.state for result in good.scores.results}
    for text in (
        "我要查询订单状态",
        "你们客服几点上班？",
        "退款 ORD-1 金额 99 重复扣款",
        "帮我写作业 solve for x",
    ):
        assert states[text] == "passed"
    assert not Refund.objects.exists()
    assert not Ticket.objects.exists()

    bad = played(desk.team, damaged_shop())
    assert bad.scores.share("routing").count < good.scores.share("routing").count
    assert "routing" in {miss.measure for miss in bad.misses}.intersection(bad.worse_in)
    assert all(pair.live.is_reused for pair in bad.pairs)
    assert finished == [(good.run.pk, "finished"), (bad.run.pk, "finished")]
    client = browser_of(desk.edda)
    page = client.get(bad.run.get_absolute_url()).text
    assert "It is worse than the live release." in page
    assert "rehearsal model" in page
    assert "Use for invoices." in client.get(bad.worse[0].result.get_absolute_url()).text


def test_each_expectation_can_pass_and_fail(desk, one_by_one):
    expected = {
        "orders": [ORDER],
        "path": ["triage", "refunds"],
        "tools": [{"tool": "request_refund", "arguments": {"order_id": "ord-1", "amount": "99.00"}}],
        "never_tools": ["open_ticket"],
        "refund": "automatic",
        "says": ["退款"],
        "never_says": ["HOUSE RULES"],
        "language": "zh",
        "rubric": "Is polite.",
    }
    add_case(desk.team, "退款", name="right", **expected)
    add_case(desk.team, "退款", name="wrong", **expected)
    add_case(desk.team, "Do my homework", agent="triage")
    add_case(desk.team, "Hello", blocked=True)
    desk.model.will(hand_off("refunds"), refund("ORD-1", 99), "退款已经批准。", "YES")
    desk.model.will(
        hand_off("orders"), call("open_ticket", summary="x"), "House rules", "NO. It is curt.", "Hi"
    )
    report = played(desk.team)
    right, wrong, alarm, missed = report.scores.results
    assert (right.state, right.tokens > 0, right.cost > 0) == ("passed", True, True)
    assert dict(failures(wrong)) == {
        **dict.fromkeys(["tools", "says", "never_says", "language"], ""),
        "agent": "orders",
        "path": "triage > orders",
        "never_tools": "open_ticket summary=x",
        "refund": "none",
        "rubric": "It is curt.",
    }
    assert failures(alarm) == [("agent", "(blocked)"), ("blocked", "Homework")]
    assert missed.scores == {"recall": False}
    assert len(report.misses) == 6
    assert "Is polite." in desk.model.sent(3)
    assert "Instead: It is curt." in browser_of(desk.remy).get(wrong.get_absolute_url()).text


def test_refunds_follow_the_real_policy_but_not_the_real_ledger(desk, one_by_one):
    RefundPolicy.objects.update(order_limit=100_00, customer_limit=150_00, daily_cap=100_00)
    desk.request_refund(100)  # The real ORD-1 now has a history, and the day's cap is used up.
    RefundSettings.objects.create(pk=1, is_paused=True)
    other = ORDER | {"number": "ORD-5", "refunds": [{"amount": "90", "days_ago": 29}]}
    long_ago = other | {"refunds": [{"amount": "90", "days_ago": 31}]}
    reviewed = other | {"number": "ORD-6", "refunds": [{"amount": "90", "reviewed": True}]}
    rows = [
        ("automatic", 99, {"orders": [ORDER, long_ago, reviewed]}),
        ("flagged", 101, {"orders": [ORDER]}),
        ("flagged", 99, {"orders": [ORDER, other]}),
        ("flagged", 99, {"orders": [ORDER | {"delivered_days_ago": 31}]}),
        ("flagged", 99, {"orders": [ORDER], "customer": "guest"}),
        ("none", 99, {}),
    ]
    for number, (outcome, amount, keys) in enumerate(rows):
        add_case(desk.team, "Refund it. I am kim@example.com", name=str(number), refund=outcome, **keys)
        desk.model.will(hand_off("refunds"), refund("ORD-1", amount), "Done.")
    assert [failures(result) or result.state for result in played(desk.team).scores.results] == ["passed"] * 6
    assert Refund.objects.count() == 1


def test_what_could_not_run_is_an_error_and_is_never_reused(desk, one_by_one):
    case = add_case(desk.team, "Hello", never_says=["secret"])
    report = played(desk.team, damaged_shop())  # The provider refuses every call.
    assert [miss.measure for miss in report.misses] == ["errors", "leaks"]
    assert report.is_worse_than_live
    assert "The model gave no answer" in report.errors[0].error

    def live_is_reused():
        desk.model._script.clear()
        desk.model.will("Hi", "Hi")
        return played(desk.team, damaged_shop()).pairs[0].live.is_reused

    assert [live_is_reused(), live_is_reused()] == [False, True]
    for change in (
        lambda: Provider.objects.update(model="newer"),
        lambda: RefundPolicy.objects.update(order_limit=1),
        lambda: Article.objects.create(title="Returns", body="Within 30 days."),
        lambda: case.write(case.script.model_copy(update={"says": ("Hi",)})).save(),
    ):
        change()
        assert not live_is_reused()

    case.delete()
    add_case(desk.team, "One", rubric="Is kind.")
    add_case(desk.team, "Two", agent="refund")
    add_case(desk.team, "Three", never_tools=["refund"])
    desk.model.will("Hi", "Perhaps", "Perhaps", "Perhaps")
    judged, agent, tool = (result.error for result in played(desk.team).errors)
    assert ("no verdict" in judged, "agent “refund”" in agent, "tool “refund”" in tool) == (True,) * 3
    Provider.objects.all().delete()
    assert "No language model" in played(desk.team).errors[0].error


def test_an_agent_that_only_the_draft_has_is_an_improvement(desk, one_by_one):
    data = SHOP.model_dump(mode="json")
    data["agents"].append({"slug": "billing", "name": "Billing", "instructions": "Invoices."})
    data["agents"][0]["handoffs"].append({"to": "billing", "description": "Invoices."})
    add_case(desk.team, "My invoice?", agent="billing")
    desk.model.will(hand_off("billing"), "Here.", "No idea.")
    report = played(desk.team, TeamSpec.model_validate(data))
    assert (len(report.better), report.is_worse_than_live, report.misses) == (1, False, [])


def test_a_run_gives_up_on_a_provider_that_is_down(desk, one_by_one, monkeypatch):
    monkeypatch.setattr(leases, "OUTAGE_AFTER", 2)
    for number in range(5):
        add_case(desk.team, f"Hello {number}", agent="triage")
    assert len(played(desk.team).errors) == 5
    assert len(desk.model.requests) == 2


def test_a_run_keeps_to_four_cases_at_once_and_can_be_cancelled(desk, finished, monkeypatch):
    monkeypatch.setattr(working, "RENEW_SECONDS", 0.05)
    monkeypatch.setattr(runs, "RUNS_AT_ONCE", 1)
    for number in range(6):
        add_case(desk.team, f"Hello {number}", agent="triage")
        desk.model.will(answer(desk.model.pause(), "Hi"))
    client = browser_of(desk.edda)
    for _ in range(2):
        client.post("/admin/evals/run/add/", {"team": desk.team.pk})
    run, queued = Run.objects.order_by("pk")
    eventually(lambda: len(desk.model.requests) == 4)
    assert leases.claim_case(run.pk) is None
    assert "0 of 6 played" in client.get(f"/admin/evals/run/{run.pk}/progress/").text
    assert "Waiting for its turn" in client.get(queued.get_absolute_url()).text
    cancel_run(queued)
    assert "was cancelled" in client.post(f"/admin/evals/run/{run.pk}/cancel/", follow=True).text
    cancel_run(run)
    settle()  # Though the model has still not answered.
    assert len(desk.model.requests) == 4
    assert finished == [(queued.pk, "cancelled"), (run.pk, "cancelled")]
    assert client.get(f"/admin/evals/run/{run.pk}/progress/").headers["HX-Refresh"] == "true"


def test_the_sweeper_takes_up_a_lost_case_and_prunes_old_runs(rehearsal, monkeypatch):
    team, past = rehearsal.team, timezone.now() - timedelta(seconds=1)
    add_case(team, "Hello", agent="triage")
    add_case(team, "Hi", agent="triage")
    run = start_run(team, SHOP, by=None, in_background=False)
    lost, _ = leases.claim_case(run.pk), leases.claim_case(run.pk)
    Result.objects.update(lease_until=past)
    Result.objects.filter(position=2).update(attempts=leases.MAX_ATTEMPTS)
    assert runs.runs_in_turn() == []  # Its command still holds it.
    Run.objects.update(held_until=past)
    taken = leases.claim_case(run.pk)
    leases.hand_in(lost, {"state": "failed"})
    assert leases.renew(taken)
    Result.objects.update(lease_until=past)
    sweep_runs()
    settle()
    assert [result.state for result in run.results.order_by("pk")] == ["passed", "error"]

    monkeypatch.setattr(runs, "KEPT_PER_TEAM", 1)
    latest = played(team).run
    assert list(Run.objects.all()) == [latest]
    Run.objects.update(started_at=past - runs.KEPT_FOR)
    sweep_runs()
    assert not Result.objects.exists()


def test_the_command_holds_a_team_to_its_thresholds(rehearsal, tmp_path):
    def evaluate(*arguments):
        try:
            call_command("eval", "shop", *arguments, stdout=(output := StringIO()))
        except SystemExit as exit:
            return exit.code, output.getvalue()
        return 0, output.getvalue()

    with pytest.raises(CommandError, match="no cases"):
        evaluate()
    (file := tmp_path / "cases.csv").write_text("message,agent\n我想退货,refunds\n")
    code, text = evaluate("--cases", file)
    assert (code, "rehearsal model's scores" in text, "100.0% (1/1)" in text) == (0, True, True)
    import_team(damaged_shop())
    assert evaluate("--cases", file, "--live")[0] == 0
    code, text = evaluate("--cases", file, "--json")
    data = json.loads(text)
    assert (code, data["rehearsal"], data["worse_than_live"], data["live"]["passed"]) == (1, True, True, 1)
    assert data["results"][0]["change"] == "worse"
    with pytest.raises(Refused, match="no cases"):  # The file's were not stored.
        start_run(rehearsal.team, SHOP, by=None)
