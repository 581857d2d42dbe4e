"""The figures of one side of a run. docs/evals.md defines each."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

from .models import Result

ERROR = "(error)"
Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @property
    def percent(self) -> float | None:
        return 100 * self.count / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's, at 95%, in per cent."""
        if not self.total:
            return None
        centre = self.count + Z_95**2 / 2
        spread = Z_95 * math.sqrt(self.count * (self.total - self.count) / self.total + Z_95**2 / 4)
        scale = 100 / (self.total + Z_95**2)
        return max(0, (centre - spread) * scale), min(100, (centre + spread) * scale)


class Scores:
    def __init__(self, results: Sequence[Result]) -> None:
        self.results = results

    def share(self, measure: str) -> Share:
        """Of the cases that count in it, those that did right or, for false alarms, those that did not."""
        marks = [result.scores[measure] for result in self.results if measure in result.scores]
        return Share(marks.count(measure != "false_alarms"), len(marks))

    @cached_property
    def turn_ms(self) -> list[int]:
        return sorted(time for result in self.results for time in result.turn_ms)

    def seconds_at(self, percentile: int) -> float | None:
        """By nearest rank."""
        times = self.turn_ms
        return times[math.ceil(len(times) * percentile / 100) - 1] / 1000 if times else None

    @property
    def p95_seconds(self) -> float | None:
        return self.seconds_at(95)

    @property
    def cost(self) -> float:
        return sum(result.cost for result in self.results)

    @property
    def tokens(self) -> int:
        return sum(result.tokens for result in self.results)

    def count(self, state: str) -> int:
        return sum(result.state == state for result in self.results)

    @cached_property
    def confusion(self) -> Counter[tuple[str, str]]:
        """By where a case should have ended, and where it did."""
        routed = (result for result in self.results if "routing" in result.scores)
        return Counter((result.expected_destination, result.destination or ERROR) for result in routed)
