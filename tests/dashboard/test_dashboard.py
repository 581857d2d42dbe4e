from datetime import timedelta

from django.utils import timezone

from support.approvals.actions import Decision, decide
from support.approvals.models import Approval
from support.conversations import wishes
from support.conversations.models import Conversation
from support.dashboard.charts import columns
from support.review.models import Summary
from support.review.sweeping import catch_up
from tests.helpers.desk import browser_of, settle
from tests.helpers.provider import call


def pairs(bars):
    return [(str(bar.label), round(bar.value, 6)) for bar in bars if bar.value]


def test_the_figures_are_those_of_the_conversations(desk, model, django_assert_num_queries):
    edda = browser_of(desk.edda)
    assert "No conversation began in this period" in edda.get("/admin/dashboard/").text
    paid, _ = desk.request_refund(99)
    _, flagged = desk.request_refund(800, "ORD-2")
    decide(flagged.approval, Decision(approve=False), by=desk.olga)
    Approval.objects.update(decided_at=flagged.approval.created_at + timedelta(minutes=20))
    model.will(call("escalate", reason="Unsure"), "Hello.")
    desk.chat().ask("A person, please")
    (old := desk.chat()).ask("Hi")
    wishes.end_chat(paid.id)
    wishes.rate(paid.id, 4)
    settle()
    Conversation.objects.filter(pk=old.id).update(created_at=timezone.now() - timedelta(30))
    catch_up()
    for summary, wait in zip(Summary.objects.exclude(pk=old.id), (1000, 4000, None), strict=True):
        Summary.objects.filter(pk=summary.pk).update(first_reply_ms=wait)

    with django_assert_num_queries(19):
        shown = edda.get("/admin/dashboard/").context
    assert [shown[name] for name in ("total", "share", "reply", "decision", "rating")] == [
        3,
        50,
        "2.5 s",
        "20 min",
        4,
    ]
    assert pairs(shown["replies"]) == [("Under 2 s", 1), ("Under 5 s", 1)]
    assert pairs(shown["decisions"]) == [("Under 30 min", 1)]
    assert [(bar.tone, bar.note) for bar in shown["refunds"]] == [("paid", "$99.00"), ("rejected", "$800.00")]
    assert [(band["source"], band["target"], band["count"]) for band in shown["flow"]["bands"]] == [
        ("Triage", "Refunds", 2),
        ("Triage", "A person", 1),
    ]
    # A call is 100 tokens in at 2 a million, and 20 out at 10.
    assert pairs(shown["usage"]) == [("Refunds", 0.0008), ("Triage", 0.0004)]
    assert round(shown["spent"], 6) == 7 * 0.0004
    assert not shown["listing"]

    since = (timezone.now() - timedelta(30)).date()
    remy = browser_of(desk.remy)
    shown = remy.get("/admin/dashboard/", {"from": since, "team": "shop"}).context
    assert shown["total"] == 4
    listed = remy.get(shown["ratings"][1].url).text
    assert (str(paid.id) in listed, str(old.id) in listed) == (True, False)
    for query in ("from=2020-01-01", "to=2020-01-01", "from=x", "team=gone", "to="):
        assert "total" not in remy.get(f"/admin/dashboard/?{query}").context


def test_a_charts_scale_holds_its_tallest_column_and_halves_whole():
    for tallest in (0, 1, 7, 99, 101, 345, 12_345):
        chart = columns({1: {"a": tallest}})
        assert (tallest <= chart["top"] <= max(2, 2 * tallest), chart["middle"] % 1) == (True, 0)
