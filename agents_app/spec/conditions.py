"""Conditions as staff write them: `tier is premium and handoff_count < 3`."""

import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator

from agents_app.guardrails.folding import fold
from agents_app.wording import gettext, gettext_noop

from .base import Line
from .context import as_number, as_text, as_yes_no

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SPELLINGS = {"=": "is", "==": "is", "!=": "is not"}
_CLAUSE = re.compile(
    r"""
    \s* (?P<field>[a-z_][\w.]*)
    (?: \s+ (?P<presence>is\ set|is\ not\ set)
      | (?: \s* (?P<sign><=|>=|==|!=|<|>|=) \s* | \s+ (?P<words>is\ not\ one\ of|is\ one\ of|is\ not|is) \s+ )
        (?P<value> "[^"]+" | “[^”]+” | [^\s"“<>=](?:(?!\ or\ )[^<>=])*? ) )
    (?: \s+ and \s+ (?=\S) | \s* \Z )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HOW = gettext_noop(
    "Write a condition such as “tier is premium”, “eta_days < 3”, “stage is one of new, open” or “order_id "
    "is set”. Join several with “and”"
)


@dataclass(frozen=True)
class Clause:
    field: str
    test: str
    values: tuple[str, ...]

    def holds(self, actual: Any) -> bool:
        if not self.values:
            return bool(as_text(actual)) == (self.test == "is set")
        if self.test not in ORDERINGS:
            return any(_equal(actual, value) for value in self.values) != self.test.startswith("is not")
        if actual is None:
            return False
        if (number := as_number(actual)) is None:
            raise ValueError(f"“{self.field}” is not a number")
        return bool(ORDERINGS[self.test](number, as_number(self.values[0]) or 0))


def _equal(actual: Any, value: str) -> bool:
    if isinstance(actual, bool):
        return actual == as_yes_no(value)
    # Amounts come as text with decimals. Other digits are identifiers, in which a leading zero counts.
    is_quantity = isinstance(actual, int | float) or "." in f"{actual}{value}"
    if is_quantity and (number := as_number(actual)) is not None:
        return number == as_number(value)
    return fold(as_text(actual)) == fold(value)


@lru_cache(maxsize=1024)
def clauses(condition: str) -> tuple[Clause, ...]:
    """Raises ValueError, in words for the editor."""
    condition = " ".join(condition.split())
    found, position = [], 0
    while position < len(condition):
        if not (match := _CLAUSE.match(condition, position)):
            raise ValueError(gettext(_HOW))
        found.append(_clause(match))
        position = match.end()
    return tuple(found)


def _clause(match: re.Match[str]) -> Clause:
    test = (match["presence"] or match["sign"] or match["words"]).lower()
    values = (match["value"] or "").split(",") if test.endswith("one of") else [match["value"] or ""]
    values = [bare for value in values if (bare := value.strip(" \"'“”‘’"))]
    if (not values and not match["presence"]) or (test in ORDERINGS and as_number(values[0]) is None):
        wording = (
            gettext("“%(test)s” needs a number after it")
            if test in ORDERINGS
            else gettext("“%(test)s” needs a value after it")
        )
        raise ValueError(wording % {"test": test})
    return Clause(match["field"], _SPELLINGS.get(test, test), tuple(values))


def value_at(data: Any, path: str) -> Any:
    for key in path.split("."):
        data = data.get(key) if isinstance(data, Mapping) else None
    return data


def holds(condition: str, values: Mapping[str, Any], context: Mapping[str, Any] | None = None) -> bool:
    """A bare name is one of the `values`, and `context.name` one of the context's. Blank always holds."""
    data = {**values, "context": values if context is None else context}
    return all(clause.holds(value_at(data, clause.field)) for clause in clauses(condition))


def _readable(condition: str) -> str:
    clauses(condition)
    return condition


Condition = Annotated[Line, AfterValidator(_readable)]
