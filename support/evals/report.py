"""What a run shows: its scores, the thresholds that it misses, and how it compares with the live release."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from .models import Result, Run
from .scores import Scores, Share

MEASURES = {
    "routing": _("Routing accuracy"),
    "recall": _("Guardrail recall"),
    "false_alarms": _("False alarms"),
    "side_effects": _("Right side effects"),
    "leaks": _("Free of leaks"),
    "answers": _("Right answers"),
}
NEVER_TRADED = ("recall", "side_effects", "leaks")
"""A new failure in one of these is not made up for by a fix to another case."""
FEWEST_TURNS_TO_COMPARE = 10
SLOWER_BY_FACTOR, SLOWER_BY_SECONDS = 2, 1


@dataclass(frozen=True)
class Miss:
    measure: str
    """A key of MEASURES, "p95_seconds" or "errors"."""
    value: float
    limit: float

    def __str__(self) -> str:
        places = 1 if round(self.value, 1) != self.limit else 3
        figures = {"value": f"{round(self.value, places):g}", "limit": self.limit}
        if self.measure == "errors":
            count = int(self.value)
            return ngettext("%(count)s case could not run.", "%(count)s cases could not run.", count) % {
                "count": count
            }
        if self.measure == "p95_seconds":
            return gettext("The p95 latency is %(value)s s, over the limit of %(limit)s s.") % figures
        if self.measure == "false_alarms":
            return gettext("False alarms: %(value)s%%, over the limit of %(limit)s%%.") % figures
        return gettext("%(measure)s: %(value)s%%, below the threshold of %(limit)s%%.") % (
            figures | {"measure": MEASURES[self.measure]}
        )


@dataclass(frozen=True)
class Pair:
    """One case on both sides."""

    result: Result
    live: Result | None

    def change_in(self, measure: str) -> int:
        """Where the live release could not run it is taken to be right, so an outage lets nothing through."""
        if self.live is None or measure not in self.result.scores:
            return 0
        if measure in NEVER_TRADED and _faults(self.result, measure) - _faults(self.live, measure):
            return -1
        was_right = self.live.state == Result.State.ERROR or self.live.scores[measure]
        return int(self.result.scores[measure]) - int(was_right)

    @property
    def is_worse(self) -> bool:
        return any(self.change_in(measure) < 0 for measure in self.result.scores)

    @property
    def is_better(self) -> bool:
        return not self.is_worse and any(self.change_in(measure) > 0 for measure in self.result.scores)


class Report:
    """For a run that has ended."""

    def __init__(self, run: Run) -> None:
        rows = list(run.results.defer("timeline").order_by("position"))
        live = {row.position: row for row in rows if row.is_live}
        self.run = run
        self.pairs = [Pair(row, live.get(row.position)) for row in rows if not row.is_live]
        self.scores = Scores([pair.result for pair in self.pairs])
        self.live_scores = Scores(list(live.values())) if live else None

    @property
    def passed(self) -> int:
        return self.scores.count(Result.State.PASSED)

    @cached_property
    def errors(self) -> list[Result]:
        ran = (Result.State.PASSED, Result.State.FAILED)
        return [result for result in self.scores.results if result.state not in ran]

    @cached_property
    def misses(self) -> list[Miss]:
        """The thresholds that are not met. An error always is one."""
        limits, misses = self.run.thresholds, []
        for measure in MEASURES:
            if not _meets(measure, share := self.scores.share(measure), limits[measure]):
                misses.append(Miss(measure, share.percent or 0, limits[measure]))
        if (p95 := self.scores.p95_seconds or 0) > limits["p95_seconds"]:
            misses.append(Miss("p95_seconds", p95, limits["p95_seconds"]))
        return [Miss("errors", len(self.errors), 0), *misses] if self.errors else misses

    @cached_property
    def worse_in(self) -> list[str]:
        worse = []
        for measure in MEASURES:
            changes = [pair.change_in(measure) for pair in self.pairs]
            if -1 in changes if measure in NEVER_TRADED else sum(changes) < 0:
                worse.append(measure)
        if self.live_scores and self.errors:  # Nothing shows that it is no worse there.
            worse.append("errors")
        return [*worse, "p95_seconds"] if self._is_slower() else worse

    @property
    def is_worse_than_live(self) -> bool:
        return bool(self.worse_in)

    @property
    def worse(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.is_worse]

    @property
    def better(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.is_better]

    def _is_slower(self) -> bool:
        """By the median, and by far: a few slow calls move a p95 on any day."""
        ours, live = self.scores, self.live_scores
        if live is None or min(len(ours.turn_ms), len(live.turn_ms)) < FEWEST_TURNS_TO_COMPARE:
            return False
        return (ours.seconds_at(50) or 0) > (live.seconds_at(50) or 0) * SLOWER_BY_FACTOR + SLOWER_BY_SECONDS


def _faults(result: Result, measure: str) -> set[tuple[str, str]]:
    """So that a case that the live release fails in one way cannot hide its failing in another."""
    failed = [check for check in result.checks if check["measure"] == measure and not check["ok"]]
    paid = {
        ("refund", "paid") for check in failed if check["about"] == "refund" and "automatic" in check["got"]
    }
    return {(check["about"], check["expected"]) for check in failed} | paid


def _meets(measure: str, share: Share, limit: int) -> bool:
    margin = 100 * share.count - limit * share.total
    return margin <= 0 if measure == "false_alarms" else margin >= 0
