from typing import Any

from django import template
from django.template import Context

from agents_app.spec.edges import HandoffSpec
from agents_app.spec.team import TeamSpec
from support.conversations.markup import message_html

from .. import labels
from ..models import Result, Run
from ..progress import progress_of
from ..report import MEASURES, Report
from ..scores import Scores

register = template.Library()
register.filter("destination", labels.destination_in_words)
register.filter(message_html)
register.filter("expectations", labels.expectations_in_words)

CHANGES_LISTED = 10
LARGEST_MATRIX = 16
MIX_UPS_LISTED = 20


@register.inclusion_tag("admin/evals/_run.html", takes_context=True)
def run_panel(context: Context, run: Run, report: Report | None = None) -> dict[str, Any]:
    """Progress, which reloads the page when the run ends, and then the report."""
    shown: dict[str, Any] = {"run": run, "perms": context.get("perms")}
    if run.is_running:
        return shown | {"progress": progress_of(run)}
    report = report or Report(run)
    return shown | {"report": report, "measures": _measures(report), "listed": CHANGES_LISTED}


def _measures(report: Report) -> list[dict[str, Any]]:
    missed = {miss.measure for miss in report.misses}
    return [
        {
            "name": name,
            "label": label,
            "share": report.scores.share(name),
            "live": report.live_scores and report.live_scores.share(name),
            "limit": report.run.thresholds[name],
            "is_missed": name in missed,
        }
        for name, label in MEASURES.items()
    ]


@register.inclusion_tag("admin/evals/_confusion.html")
def confusion_matrix(scores: Scores) -> dict[str, Any]:
    """Too many agents for a grid get a list of the commonest mix-ups."""
    counts = scores.confusion
    expected = sorted({row for row, _ in counts}, key=lambda name: (name in labels.DESTINATIONS, name))
    ended = [*expected, *sorted({column for _, column in counts}.difference(expected), reverse=True)]
    if len(ended) > LARGEST_MATRIX:
        wrong = [(*pair, count) for pair, count in counts.most_common() if pair[0] != pair[1]]
        return {"mix_ups": wrong[:MIX_UPS_LISTED]}
    return {
        "columns": ended,
        "rows": [(row, [(counts[row, column], row == column) for column in ended]) for row in expected],
    }


@register.filter
def offered_in(moment: dict[str, Any], spec: TeamSpec) -> list[HandoffSpec]:
    return [edge for edge in spec.agent(moment["to_agent"]).handoffs if edge.to in moment["offered"]]


@register.filter
def expected(check: dict[str, Any]) -> str:
    return labels.expected_in_words(check["about"], check["expected"])


@register.filter
def got(check: dict[str, Any]) -> str:
    return labels.got_in_words(check["about"], check["got"])


@register.filter
def first_failure(result: Result) -> dict[str, Any] | None:
    return next((check for check in result.checks if not check["ok"]), None)


@register.filter
def misses_latency(report: Report) -> bool:
    return any(miss.measure == "p95_seconds" for miss in report.misses)
