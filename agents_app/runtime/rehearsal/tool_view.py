"""Make sense of a tool from its name, description and schema, and fill in its arguments."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from . import details
from .words import examples, keywords

MAX_FREE_TEXT = 200
_LOOKS_UP = re.compile(r"(get|find|look|search|list|check|track|show|read|fetch)", re.I)
_MONEY = re.compile(r"amount|price|money|金额", re.I)
_IDENTIFIES = re.compile(r"(\b|_)(id|number|code|reference)\b", re.I)
_EXPECTS = re.compile(r" \((?:one of (.*)|(yes or no)|(a number)|a text of .*)\)$")
_CODE = re.compile(r"(?=.*\d)(?=.*[a-z])[a-z0-9-]+")

Finder = Callable[[str], Sequence[Any]]


@dataclass(frozen=True)
class ToolView:
    """A tool or a handoff as the model is shown it."""

    name: str
    description: str
    schema: dict[str, Any]
    target: str = ""
    """The agent that a handoff leads to."""

    @property
    def only_reads(self) -> bool:
        return bool(_LOOKS_UP.match(self.name) or _LOOKS_UP.match(self.description))

    @property
    def required(self) -> list[str]:
        return list(self.schema.get("required", ()))

    @property
    def takes_only_prose(self) -> bool:
        """As a search or a note for staff does. A choice, such as a priority, may go with it."""
        return all(self.finder(name) is None or "enum" in self.field(name) for name in self.required)

    @property
    def triggers(self) -> set[str]:
        """Words that ask for this tool. What it works on, such as an order, is not among them."""
        text = self.description
        if any(self.finder(name) for name in self.required):
            text = re.split(r"\. |。", text)[0]  # The rest tends to be about arguments and results.
        text = ", ".join(examples(text) or [self.name, text])
        return keywords(text) - keywords(", ".join(self.required))

    def field(self, name: str) -> dict[str, Any]:
        """A context field is offered as a string, with its real type at the end of its description."""
        field: dict[str, Any] = {"description": "", **self.schema["properties"][name]}
        if expects := _EXPECTS.search(field["description"]):
            field["description"] = field["description"][: expects.start()]
            if choices := expects[1] or (expects[2] and "yes, no"):
                field["enum"] = choices.split(", ")
            elif expects[3]:
                field["type"] = "number"
        return field

    def code_example(self, name: str) -> str | None:
        return next(filter(_CODE.fullmatch, examples(self.field(name)["description"])), None)

    def finder(self, name: str) -> Finder | None:
        """What finds this argument in a text, or None for free text."""
        field = self.field(name)
        if "enum" in field:
            return partial(_choices, field)
        if field.get("type") in ("number", "integer"):
            return details.amounts if _MONEY.search(f"{name} {field['description']}") else details.counts
        if field.get("format") == "date" or "date" in name.split("_"):
            return details.dates
        example = self.code_example(name)
        if example and not details.identifiers(example):
            return partial(details.shaped_like, example)
        return details.identifiers if example or _IDENTIFIES.search(name) else None

    def named(self, finder: Finder) -> list[str]:
        return [name for name in self.required if self.finder(name) is finder]

    def find(self, name: str, texts: Sequence[str]) -> Any:
        """The value in the first text that has any. Between two, the customer chooses."""
        find = self.finder(name)
        if find is None or (find is details.amounts and details.wants_everything(texts)):
            return None
        found = set(next(filter(None, map(find, texts)), ()))
        return found.pop() if len(found) == 1 else None

    def fill(self, texts: Sequence[str]) -> dict[str, Any]:
        """The arguments that the texts settle. They come best source first, and the whole request last."""
        arguments: dict[str, Any] = {}
        for name in self.required:
            field = self.field(name)
            if (value := self.find(name, texts)) is not None:
                arguments[name] = value
            elif "enum" in field:
                arguments[name] = _usual_choice(field)
            elif field.get("description", "").endswith("May be empty."):
                arguments[name] = ""
            elif self.finder(name) is None:
                prose = texts[-1][: field.get("maxLength", MAX_FREE_TEXT)]
                arguments[name] = {"boolean": False, "array": []}.get(str(field.get("type")), prose)
        return arguments


def _meaning(field: dict[str, Any], choice: Any) -> str:
    """A description may explain each choice in turn: "high when money is lost; otherwise low"."""
    parts = (
        part for part in field["description"].split(";") if re.search(rf"\b{re.escape(str(choice))}\b", part)
    )
    return f"{choice}, {next(parts, '') if ';' in field['description'] else ''}"


def _choices(field: dict[str, Any], text: str) -> list[Any]:
    fits = [len(keywords(_meaning(field, choice)) & keywords(text)) for choice in field["enum"]]
    return [field["enum"][fits.index(max(fits))]] if any(fits) else []


def _usual_choice(field: dict[str, Any]) -> Any:
    choices = field["enum"]
    usual = (each for each in choices if re.search(r"otherwise|\b(else|other|no)\b", _meaning(field, each)))
    return next(usual, choices[(len(choices) - 1) // 2])
