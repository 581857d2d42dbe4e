"""A team's context fields: typed values that last for a conversation."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from agents_app.guardrails.folding import fold
from agents_app.wording import gettext, gettext_noop

from .base import Choice, FieldFault, FieldName, Line, Value

MAX_VALUE = 200
HANDOFF_COUNT = "handoff_count"

Setter = Literal["shop", "tool", "handoff", "model"]
ContextValue = str | int | float | bool

_YES_NO = {"yes": True, "true": True, "是": True, "no": False, "false": False, "否": False}
_EXPECTED = {
    "text": gettext_noop("a text of 1 to %(limit)s characters"),
    "number": gettext_noop("a number"),
    "yes_no": gettext_noop("yes or no"),
    "choice": gettext_noop("one of %(choices)s"),
}


def as_number(value: Any) -> int | float | None:
    try:
        number = float(fold(str(value)))
    except ValueError:
        return None
    if not math.isfinite(number) or abs(number) > 10**15:  # Beyond it, a float loses digits.
        return None
    return int(number) if number.is_integer() else number


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    if isinstance(value, dict):
        return ", ".join(f"{key}: {as_text(item)}" for key, item in value.items())
    return "" if value is None else str(value)


def as_yes_no(value: Any) -> bool | None:
    return _YES_NO.get(fold(as_text(value)).strip())


def chosen(choices: Sequence[str], text: str) -> str | None:
    return next((choice for choice in choices if fold(choice) == fold(text).strip()), None)


class ContextField(Value):
    name: FieldName
    description: Line = ""
    type: Literal["text", "number", "yes_no", "choice"] = "text"
    choices: tuple[Choice, ...] = Field(default=(), max_length=100)
    default: Line = ""
    set_by: tuple[Setter, ...] = Field(default=("shop",), min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.type == "choice") != bool(self.choices):
            raise FieldFault(
                "choices", gettext("A field of the type “choice” needs these, and no other takes any")
            )
        if self.default and self.read_if_valid(self.default) is None:
            raise FieldFault(
                "default", gettext("It must be %(expected)s") % {"expected": self._expected(gettext)}
            )
        return self

    def read(self, value: Any) -> ContextValue:
        """The value in this field's type. Raises ValueError, in words for whoever gave it."""
        # One short line, because it is written into instructions.
        text = " ".join(as_text(value).split())
        typed: ContextValue | None
        match self.type:
            case "number":
                typed = as_number(text)
            case "yes_no":
                typed = as_yes_no(text)
            case "choice":
                typed = chosen(self.choices, text)
            case "text":
                typed = text if 0 < len(text) <= MAX_VALUE else None
        if typed is None:
            raise ValueError(f"“{self.name}” takes {self.expects}")
        return typed

    def read_if_valid(self, value: Any) -> ContextValue | None:
        try:
            return self.read(value)
        except ValueError:
            return None

    @property
    def expects(self) -> str:
        """In English, since models and the API read it."""
        return self._expected(str)

    @property
    def misfit(self) -> str:
        """What staff are told of a value that does not fit."""
        return gettext("“%(name)s” takes %(expected)s") % {
            "name": self.name,
            "expected": self._expected(gettext),
        }

    def _expected(self, translate: Callable[[str], str]) -> str:
        return translate(_EXPECTED[self.type]) % {"limit": MAX_VALUE, "choices": ", ".join(self.choices)}


COUNTER = ContextField(name=HANDOFF_COUNT, type="number", default="0")
"""Every team has it, and only the desk sets it."""
