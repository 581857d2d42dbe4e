"""Let a column's plain values settle its doubtful ones: 25/03/2024 shows what 01/02/2024 means."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from django.utils.translation import gettext

from agents_app.wording import either
from support.core.errors import Refused

T = TypeVar("T")

Readings = Mapping[str, T]
"""What a cell means under each convention that can read it."""


def shared_conventions(column: Iterable[Readings[T]]) -> frozenset[str]:
    """The conventions that fit every readable cell. None do in a column that mixes them."""
    fits = {frozenset(readings) for readings in column if readings}
    return frozenset.intersection(*fits) if fits else frozenset()


def settle(readings: Readings[T], conventions: frozenset[str], fix: str) -> T:
    values = set(readings.values())
    settled = values if len(values) == 1 else {readings[name] for name in conventions & readings.keys()}
    if len(settled) != 1:
        choices = either(sorted(map(str, settled or values)))
        raise Refused(
            gettext("could be %(choices)s, and the rest of the column does not settle it. %(fix)s")
            % {"choices": choices, "fix": gettext(fix)}
        )
    return settled.pop()
