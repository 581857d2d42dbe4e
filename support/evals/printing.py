"""A report for a terminal, and as JSON for a program."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from .labels import expected_in_words, got_in_words
from .models import Result
from .report import MEASURES, Report
from .scores import Scores, Share

REHEARSAL = "These are the rehearsal model's scores. It only matches words, and is no language model."
FAILURES_LISTED = 20


def report_as_text(report: Report) -> str:
    run, scores, live = report.run, report.scores, report.live_scores
    if run.state == run.State.CANCELLED:
        return "The run was cancelled."
    subject = str(run.live_release).lower() if run.is_of_live else "the draft"
    lines = [
        f"{run} of “{run.team.slug}”, on {subject}: {report.passed} of {len(report.pairs)} cases passed."
    ]
    lines += [REHEARSAL, ""] if run.is_rehearsal else [""]
    for name, label in MEASURES.items():
        if (share := scores.share(name)).interval:
            line = f"  {label!s:<20}{_share(share)}"
            line += ", 95% interval {:.1f}–{:.1f}".format(*share.interval) if name == "routing" else ""
            lines.append(f"{line}; live {_share(live.share(name))}" if live else line)
    if scores.p95_seconds is not None:
        lines.append(f"  {'p95 latency':<20}{scores.p95_seconds:.2f} s")
    lines += [f"  {'Cost':<20}{scores.cost:.4f} for {scores.tokens:,} tokens", ""]
    for reason, count in Counter(result.error for result in report.errors).most_common(FAILURES_LISTED):
        example = _title(next(result for result in report.errors if result.error == reason))
        lines += [f"ERROR: {example}" + (f" (and {count - 1} more)" if count > 1 else ""), f"  {reason}"]
    failed = sorted(
        (pair for pair in report.pairs if pair.result.state == "failed"), key=lambda pair: not pair.is_worse
    )
    for pair in failed[:FAILURES_LISTED]:
        worse = ", worse than live" if pair.is_worse else ""
        lines += [
            f"FAILED{worse}: {_title(pair.result)}",
            *(f"  {why}" for why in _reasons(pair.result)),
        ]
    if len(failed) > FAILURES_LISTED:
        lines.append(f"…and {len(failed) - FAILURES_LISTED} more, on the run's page in the admin.")
    lines += [""] if failed or report.errors else []
    if live:
        lines.append(
            f"Against the live release, {len(report.better)} got better and {len(report.worse)} worse."
        )
    lines.append("Below its thresholds:" if report.misses else "It meets its thresholds.")
    return "\n".join([*lines, *(f"  {miss}" for miss in report.misses)])


def _title(result: Result) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in str(result))


def _share(share: Share) -> str:
    return f"{share.percent:.1f}% ({share.count}/{share.total})"


def _reasons(result: Result) -> Iterator[str]:
    for about, expected, got in ((c["about"], c["expected"], c["got"]) for c in result.checks if not c["ok"]):
        yield f"{expected_in_words(about, expected)}. Instead: {got_in_words(about, got)}"


def report_as_data(report: Report) -> dict[str, Any]:
    run = report.run
    return {
        "team": run.team.slug,
        "run": run.pk,
        "state": run.state,
        "rehearsal": run.is_rehearsal,
        **({"notice": REHEARSAL} if run.is_rehearsal else {}),
        "meets_thresholds": not report.misses,
        "thresholds": run.thresholds,
        "misses": [vars(miss) | {"message": str(miss)} for miss in report.misses],
        **_scores(report.scores),
        "live_release": run.live_release and run.live_release.number,
        "live": report.live_scores and _scores(report.live_scores),
        "worse_than_live": report.is_worse_than_live,
        "results": [
            {
                "case": str(pair.result),
                **{key: getattr(pair.result, key) for key in ("state", "destination", "error", "checks")},
                "live_state": pair.live and pair.live.state,
                "change": "worse" if pair.is_worse else "better" if pair.is_better else None,
            }
            for pair in report.pairs
        ],
    }


def _scores(scores: Scores) -> dict[str, Any]:
    shares = {name: scores.share(name) for name in MEASURES}
    return {
        "cases": len(scores.results),
        "passed": scores.count(Result.State.PASSED),
        "failed": scores.count(Result.State.FAILED),
        "errors": scores.count(Result.State.ERROR),
        "measures": {
            name: vars(share) | {"percent": share.percent, "interval": share.interval}
            for name, share in shares.items()
        },
        "confusion": [
            {"expected": expected, "got": got, "cases": count}
            for (expected, got), count in sorted(scores.confusion.items())
        ],
        "p95_seconds": scores.p95_seconds,
        "tokens": scores.tokens,
        "cost": scores.cost,
    }
