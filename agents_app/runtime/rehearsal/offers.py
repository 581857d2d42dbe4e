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
class Offer:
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
        takes_details = any(self.finder(name) for name in self.required)
        purpose = re.split(r"\. |。", self.description)[0] if takes_details else self.description
        return keywords(f"{self.name}, {purpose}") - keywords(", ".join(self.required))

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
        """Take each detail from the first text that has any, unless that leaves a choice.

        Free text is the last one: the message that began the request.
        """
        arguments: dict[str, Any] = {}
        for name in self.required:
            if find := self.finder(name):
                for text in texts:
                    found = set(find(text))
                    if len(found) == 1:
                        arguments[name] = found.pop()
                    if (
                        name in arguments
                        or found
                        or (find is details.amounts and details.means_everything(text))
                    ):
                        break
            elif self.schema["properties"][name].get("type") == "string":
                arguments[name] = texts[-1][:MAX_FREE_TEXT]
            else:
                arguments[name] = {"boolean": False, "array": []}.get(
                    self.schema["properties"][name].get("type")
                )
        return arguments
