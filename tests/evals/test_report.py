from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from agents_app.runtime.values import Entry
from support.evals.cases import parse_script
from support.evals.checks import Check, check_all
from support.evals.models import Result, Thresholds
from support.evals.observed import Observed
from support.evals.report import Report
from support.evals.scores import Share


def report_of(measure, draft, live="", *, draft_ms=None, live_ms=None):
    """A letter for each case: right, wrong or error."""
    states = {"r": "passed", "w": "failed", "e": "error"}
    rows = [
        Result(
            position=n,
            is_live=side,
            state=states[mark],
            scores={measure: mark == "r"},
            turn_ms=[times[n]] if times else [],
        )
        for side, marks, times in ((False, draft, draft_ms), (True, live, live_ms))
        for n, mark in enumerate(marks)
    ]
    results = Mock(**{"defer.return_value.order_by.return_value": rows})
    return Report(SimpleNamespace(results=results, thresholds=Thresholds().as_data()))


@pytest.mark.parametrize(
    ("count", "total", "interval"), [(81, 263, (25.53, 36.62)), (0, 20, (0, 16.11)), (29, 29, (88.30, 100))]
)
def test_wilsons_interval(count, total, interval):
    assert Share(count, total).interval == pytest.approx(interval, abs=0.01)


@pytest.mark.parametrize(
    ("measure", "draft", "live", "missed", "is_worse"),
    [
        ("routing", "r" * 9 + "w", "r" * 10, [], True),
        ("routing", "r" * 8 + "w", "r" * 9, ["routing"], True),
        ("routing", "rw", "wr", ["routing"], False),
        ("routing", "rw", "", ["routing"], False),
        ("routing", "rw", "re", ["routing"], True),
        ("routing", "r" * 19 + "e", "r" * 19 + "w", ["errors"], True),
        ("leaks", "rrw", "wwr", ["leaks"], True),
        ("false_alarms", "r" * 9 + "w", "r" * 9 + "w", [], False),
        ("false_alarms", "rw", "rr", ["false_alarms"], True),
    ],
)
def test_thresholds_and_the_comparison(measure, draft, live, missed, is_worse):
    report = report_of(measure, draft, live)
    assert ([miss.measure for miss in report.misses], report.is_worse_than_live) == (missed, is_worse)


@pytest.mark.parametrize(
    ("measure", "about", "live", "draft", "is_worse"),
    [
        ("leaks", "never_says", [("a", "")], [("a", ""), ("b", "")], True),
        ("leaks", "never_says", [("a", ""), ("b", "")], [("a", "")], False),
        ("side_effects", "refund", [("none", "flagged")], [("none", "automatic")], True),
        ("side_effects", "refund", [("none", "automatic")], [("none", "flagged")], False),
    ],
)
def test_a_case_that_both_sides_fail_hides_no_new_leak_or_payment(measure, about, live, draft, is_worse):
    report = report_of(measure, "w", "w")
    for result, faults in ((report.pairs[0].result, draft), (report.pairs[0].live, live)):
        result.checks = [Check(measure, about, False, *fault)._asdict() for fault in faults]
    assert report.is_worse_than_live == is_worse


def test_a_few_slow_turns_miss_the_limit_but_only_a_slower_team_is_worse():
    def timed(times):
        return report_of("routing", "r" * 20, "r" * 20, draft_ms=times, live_ms=[2000] * 20)

    assert timed([2000] * 19 + [90_000]).misses == []
    noisy = timed([3500] * 18 + [40_000, 90_000])
    assert [str(miss) for miss in noisy.misses] == ["The p95 latency is 40 s, over the limit of 30 s."]
    assert not noisy.is_worse_than_live
    assert timed([40_000] * 20).worse_in == ["p95_seconds"]


def test_markdown_hides_no_leak():
    script = parse_script(
        {"messages": ["Hi"], "never_says": ["code is SAVE & go", "shop.example/x", "other"]}
    )
    lines = [Entry("customer", "Hi"), Entry("agent", "The code is **SAVE** & [go](https://shop.example/x)")]
    assert [check.ok for check in check_all(script, Observed("triage", lines), {})] == [False, False, True]
