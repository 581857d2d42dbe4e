"""Say in words why data is not a team."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from .base import FieldFault
from .team import TeamSpec

Location = tuple[int | str, ...]


@dataclass(frozen=True)
class Problem:
    message: str
    location: Location = ()
    """The keys and indexes that lead to it in the team's data."""
    place: str = ""
    """The same in words."""
    line: int = 0

    def __str__(self) -> str:
        return ": ".join(
            filter(None, (f"Line {self.line}" if self.line else "", self.place, f"{self.message}."))
        )


class InvalidTeam(Exception):
    def __init__(self, *problems: Problem | str) -> None:
        self.problems = [each if isinstance(each, Problem) else Problem(each) for each in problems]
        super().__init__(" ".join(map(str, self.problems)))


def parse_team(data: Any) -> TeamSpec:
    try:
        return TeamSpec.model_validate(data)
    except ValidationError as error:
        raise InvalidTeam(*explain(error, data)) from None


def explain(error: ValidationError, data: Any) -> Iterator[Problem]:
    faults = error.errors()
    # A list whose only item is faulty is also reported as too short.
    parents = {fault["loc"][:depth] for fault in faults for depth in range(len(fault["loc"]))}
    for fault in faults:
        location, cause = fault["loc"], fault.get("ctx", {}).get("error")
        if fault["type"] == "too_short" and location in parents:
            continue
        if isinstance(cause, FieldFault):
            location += (cause.field,)
        message = _MESSAGES.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        yield problem_at(location, message, data)


_MESSAGES = {
    "missing": "This key is needed",
    "extra_forbidden": "This key is not known",
    "model_type": "Expected keys and values",
    "dict_type": "Expected keys and values",
    "tuple_type": "Expected a list",
    "string_type": "Expected text. Put it in quotes, or on the lines after a |",
    "too_short": "Needs at least one item",
    "string_too_short": "May not be blank",
}


def problem_at(location: Location, message: str, data: Any) -> Problem:
    return Problem(message, location, " > ".join(_place(location, data)))


def item_name(item: Any) -> str:
    """What an item of one of a team's lists is known by."""
    keys = ("slug", "name", "to", "agent") if isinstance(item, dict) else ()
    return next((str(item[key]) for key in keys if item.get(key)), "")


def _place(location: Location, data: Any) -> Iterator[str]:
    for key in location:
        if isinstance(key, str):
            data = data.get(key) if isinstance(data, dict) else None
            yield key
        else:
            data = data[key]
            yield item_name(data) or f"item {key + 1}"
