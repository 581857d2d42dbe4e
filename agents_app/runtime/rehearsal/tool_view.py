"""Make sense of a tool from its name, description and schema, and fill in its arguments."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from . import details
from .words import keywords

MAX_FREE_TEXT = 200
_LOOKS_UP = re.compile(r"(get|find|look|search|list|check|track|show|read|fetch)", re.I)
_MONEY = re.compile(r"amount|price|money|金额", re.I)
_IDENTIFIES = re.compile(r"(\b|_)(id|number|code|reference)\b", re.I)

Finder = Callable[[str], Sequence[Any]]


@dataclass(frozen=True)
class ToolView:
    """A tool as the model is shown it."""

    name: str
    description: str
    schema: dict[str, Any]

    @property
    def only_reads(self) -> bool:
        return bool(_LOOKS_UP.match(self.name) or _LOOKS_UP.match(self.description))

    @property
    def required(self) -> list[str]:
        return list(self.schema.get("required", ()))

    @property
    def triggers(self) -> set[str]:
        """Words that ask for this tool. What it works on, such as an order, is not among them."""
        text = self.description
        if any(self.finder(name) for name in self.required):
            text = re.split(r"\. |。", text)[0]  # The rest tends to be about arguments and results.
        return keywords(f"{self.name}, {text}") - keywords(", ".join(self.required))

    def finder(self, name: str) -> Finder | None:
        """What finds this argument in a text, or None for free text."""
        field = self.schema["properties"][name]
        if "enum" in field:
            return lambda text: [choice for choice in field["enum"] if keywords(str(choice)) & keywords(text)]
        if field.get("type") in ("number", "integer"):
            is_money = _MONEY.search(f"{name} {field.get('description', '')}")
            return details.amounts if is_money else details.counts
        if field.get("format") == "date" or "date" in name.split("_"):
            return details.dates
        return details.identifiers if _IDENTIFIES.search(name) else None

    def named(self, finder: Finder) -> list[str]:
        return [name for name in self.required if self.finder(name) is finder]

    def fill(self, texts: Sequence[str]) -> dict[str, Any]:
        """The arguments that the texts settle. They come best source first, and the whole request last."""
        arguments: dict[str, Any] = {}
        for name in self.required:
            kind = self.schema["properties"][name].get("type")
            find = self.finder(name)
            if find is None:
                blanks = {"string": texts[-1][:MAX_FREE_TEXT], "boolean": False, "array": []}
                arguments[name] = blanks.get(kind)
            elif not (find is details.amounts and details.wants_everything(texts)):
                found = set(next(filter(None, map(find, texts)), ()))
                if len(found) == 1:  # Between two, the customer chooses.
                    arguments[name] = found.pop()
        return arguments
