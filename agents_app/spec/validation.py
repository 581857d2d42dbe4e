"""Say in words why data is not a team."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from agents_app.wording import either, gettext, gettext_noop, labelled, with_full_stop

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
        line = gettext("Line %(line)s") % {"line": self.line} if self.line else ""
        return labelled(line, labelled(self.place, with_full_stop(self.message)))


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
        yield problem_at(location, _message(fault), data)


def _message(fault: Mapping[str, Any]) -> str:
    if fault["type"] not in _MESSAGES:
        return str(fault["msg"]).removeprefix("Value error, ")
    values = {
        name: f"{value:g}" if isinstance(value, float) else value
        for name, value in fault.get("ctx", {}).items()
    }
    if "expected" in values:
        values["expected"] = either(values["expected"].split(" or "))
    return gettext(_MESSAGES[fault["type"]]) % values


_MESSAGES = {
    "missing": gettext_noop("This key is needed"),
    "extra_forbidden": gettext_noop("This key is not known"),
    "model_type": gettext_noop("Expected keys and values"),
    "dict_type": gettext_noop("Expected keys and values"),
    "tuple_type": gettext_noop("Expected a list"),
    "string_type": gettext_noop("Expected text. Put it in quotes, or on the lines after a |"),
    "too_short": gettext_noop("Needs at least one item"),
    "string_too_short": gettext_noop("May not be blank"),
    # Pydantic's own words, which it does not translate.
    "literal_error": gettext_noop("Input should be %(expected)s"),
    "string_too_long": gettext_noop("String should have at most %(max_length)s characters"),
    "too_long": gettext_noop(
        "Tuple should have at most %(max_length)s items after validation, not %(actual_length)s"
    ),
    "greater_than": gettext_noop("Input should be greater than %(gt)s"),
    "greater_than_equal": gettext_noop("Input should be greater than or equal to %(ge)s"),
    "less_than_equal": gettext_noop("Input should be less than or equal to %(le)s"),
    "finite_number": gettext_noop("Input should be a finite number"),
    "int_parsing": gettext_noop("Input should be a valid integer, unable to parse string as an integer"),
    "float_parsing": gettext_noop("Input should be a valid number, unable to parse string as a number"),
    "bool_parsing": gettext_noop("Input should be a valid boolean, unable to interpret input"),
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
            yield item_name(data) or gettext("item %(number)s") % {"number": key + 1}
