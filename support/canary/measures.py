"""The two arms side by side, and whether the samples can tell them apart."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from support.evals.scores import Z_95, Share

from .tallies import Tallies, Tally

# Below these, an interval promises more than it can keep.
FEWEST_FOR_A_SHARE, FEWEST_FOR_A_MEAN = 10, 30


@dataclass(frozen=True)
class Estimate:
    size: int
    value: float | None = None
    interval: tuple[float, float] | None = None
    """At 95%. None while the sample is too small."""
    count: int | None = None
    """For a share: to how many it happened."""


def share(tally: Tally, name: str) -> Estimate:
    part = Share(tally[name], tally["conversations"])
    interval = part.interval if part.total >= FEWEST_FOR_A_SHARE else None
    return Estimate(part.total, part.percent, interval, part.count)


def mean(tally: Tally, name: str) -> Estimate:
    size, total = tally[f"{name}_count"], tally[f"{name}_sum"]
    if size < FEWEST_FOR_A_MEAN:
        return Estimate(size, total / size if size else None)
    value = total / size
    variance = max(0, tally[f"{name}_squares"] - total * value) / (size - 1)
    # At least what rounding may add, or two arms that never vary could seem to differ.
    margin = max(Z_95 * math.sqrt(variance / size), value * 1e-6)
    return Estimate(size, value, (max(0, value - margin), value + margin))


@dataclass(frozen=True)
class Measure:
    name: str
    label: Any
    meaning: Any
    estimate: Callable[[Tally, str], Estimate]
    in_words: Callable[[float], str]
    better: Literal["lower", "higher", ""]


_PERCENT = "{:.1f}%".format
MEASURES = [
    Measure(
        "escalated",
        pgettext_lazy("canary", "Escalations"),
        _("Conversations that went to a person"),
        share,
        _PERCENT,
        "lower",
    ),
    Measure(
        "rating",
        pgettext_lazy("canary", "Ratings"),
        _("The mean, from 1 to 5"),
        mean,
        "{:.2f}".format,
        "higher",
    ),
    # Fewer hits may mean tamer replies, or a rule that no longer works.
    Measure(
        "guarded",
        pgettext_lazy("canary", "Guardrail hits"),
        _("Conversations in which a rule acted"),
        share,
        _PERCENT,
        "",
    ),
    Measure(
        "failed",
        pgettext_lazy("canary", "Errors"),
        _("Conversations with a failed turn"),
        share,
        _PERCENT,
        "lower",
    ),
    Measure(
        "turn_ms",
        pgettext_lazy("canary", "Latency"),
        _("The mean time that a turn takes"),
        mean,
        lambda milliseconds: _("%(seconds)s s") % {"seconds": f"{milliseconds / 1000:.2f}"},
        "lower",
    ),
    Measure(
        "cost",
        pgettext_lazy("canary", "Cost"),
        _("Of a conversation, at the providers' prices"),
        mean,
        lambda cost: f"{cost:.4f}" if cost else "0",
        "lower",
    ),
]


@dataclass(frozen=True)
class Comparison:
    measure: Measure
    canary: Estimate
    live: Estimate

    @property
    def finding(self) -> str:
        """A difference counts once the intervals part. Strict, since six measures are watched at once."""
        ours, theirs = self.canary.interval, self.live.interval
        if not (ours and theirs):
            return "too_few"
        if ours[0] <= theirs[1] and theirs[0] <= ours[1]:
            return "unclear"
        direction = "higher" if ours[0] > theirs[1] else "lower"
        if not self.measure.better:
            return direction
        return "better" if direction == self.measure.better else "worse"


def compare(tallies: Tallies) -> list[Comparison]:
    return [
        Comparison(measure, *(measure.estimate(tallies[arm], measure.name) for arm in ("canary", "live")))
        for measure in MEASURES
    ]
