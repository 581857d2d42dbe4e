"""Read a model's input back into messages, calls and the briefing."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal

from agents_app.guardrails.language import Language, detect_language

from ..history import NOTE, Item
from . import details

MAX_QUOTE = 300
_HANDOFF = re.compile(rf"{re.escape(NOTE)} (.*?) handed this conversation to [^{{\n]*(\{{.*)?")
_GUESS = "I could not place this. Answer it or pass it on, to me if need be."
_ROUTE = "It has been with: "


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any]
    result: dict[str, Any] = field(default_factory=dict)


Move = Call | str
"""What a model does next: call a tool or a handoff, or say something."""


@dataclass(frozen=True)
class Line:
    role: Literal["customer", "reply", "handoff"]
    text: str
    """For a handoff, the customer's words that its briefing quotes."""
    route: tuple[str, ...] = ()
    briefing: dict[str, Any] = field(default_factory=dict)


class Chat:
    def __init__(self, items: Sequence[Item]) -> None:
        last = max((index for index, item in enumerate(items) if item.get("role") == "user"), default=-1)
        waiting = list(takewhile(lambda item: item.get("role") == "user", reversed(items[: last + 1])))
        before = [part for item in items[: last + 1 - len(waiting)] for part in _unnested(item)]
        self.message = "\n".join(_text(item["content"]) for item in reversed(waiting))
        """All that awaits an answer."""
        self.past = [line for item in before if (line := _line(item))]
        self.earlier_calls = _calls(before)
        self.calls = _calls(items[last + 1 :])
        """Those made since the customer last wrote."""
        handoffs = list(takewhile(lambda line: line.role == "handoff", reversed(self.past)))
        self.route = tuple(name for line in handoffs for name in line.route)
        """The agents that this very message has been to."""
        self.briefing = handoffs[0].briefing if handoffs else {}
        since_reply = takewhile(lambda item: not _is_message(item), reversed(before))
        self.handed_calls = _calls(list(since_reply)[::-1]) if handoffs else []
        """Those that earlier agents made for this message, if the handoff shows them."""

    @property
    def language(self) -> Language:
        texts = [self.message, *(line.text for line in reversed(self.past) if line.role == "customer")]
        return next(filter(None, map(_language, texts)), "en")

    def met_only_with(self, questions: Collection[str]) -> Iterator[tuple[str, str]]:
        """Earlier messages, newest first, each with the one of these questions that was its reply."""
        asked = None
        for index, line in reversed(list(enumerate(self.past))):
            text = line.text
            if line.role == "handoff" and not text:
                if any(earlier.role == "reply" for earlier in self.past[:index]):
                    continue  # The handoff has hidden nothing that matters here.
                text = self.past[index - 1].text if index else ""
            if line.role == "reply":
                asked = next((question for question in questions if question in text), None)
            elif asked:
                yield text, asked
            # Before this handoff the replies are left out, so settled requests would look open.
            if not asked or line.role == "handoff":
                return

    def briefing_for(self, target: str, *, is_guess: bool, found: str) -> dict[str, str]:
        quote = " ".join(self.message.split())
        if len(quote) > MAX_QUOTE:
            quote = quote[:MAX_QUOTE].rstrip("0123456789.,-") + "…"
        amounts = [f"{amount:.2f}" for amount in details.amounts(self.message)]
        route = dict.fromkeys(name.casefold() for name in (*self.route, target))
        return {
            "intent": f"The customer wrote: “{quote}”",
            "key_fields": ", ".join(dict.fromkeys(details.identifiers(self.message) + amounts)),
            "confirmed_facts": found,
            "todo": f"{_GUESS if is_guess else 'Answer the customer.'} {_ROUTE}{', '.join(route)}",
        }


def _language(text: str) -> Language | None:
    return "en" if re.fullmatch(r"(hello|hi|hey|thanks)\W*", text, re.I) else detect_language(text)


def _unnested(item: Item) -> list[Item]:
    """A handoff's note may hold the earlier items, as a line of JSON each."""
    if item.get("role") != "assistant" or not _HANDOFF.match(text := _text(item["content"])):
        return [item]
    note, *lines = text.split("\n")
    nested = [_data(line) for line in lines[1:]]
    # They have lost their ids, but each result follows its call.
    ids = [index - (each.get("type") == "function_call_output") for index, each in enumerate(nested)]
    return [
        *(each | {"call_id": id_} for each, id_ in zip(nested, ids, strict=True)),
        item | {"content": note},
    ]


def _is_message(item: Item) -> bool:
    return (line := _line(item)) is not None and line.role != "handoff"


def _line(item: Item) -> Line | None:
    if item.get("role") not in ("user", "assistant"):
        return None
    text = _text(item["content"])
    if item["role"] == "user":
        return Line("customer", text)
    if handoff := _HANDOFF.match(text):
        briefing = _data(handoff[2] or "{}")
        todo, _, targets = str(briefing.get("todo", "")).partition(_ROUTE)
        author = [] if _GUESS in todo else [handoff[1]]
        quote = str(briefing.get("intent", "")).partition("“")[2].removesuffix("”")
        return Line("handoff", quote, (*author, *filter(None, targets.split(", "))), briefing)
    # The ledger may report on an earlier refund between a question and its answer.
    return None if text.startswith(f"{NOTE} The desk") else Line("reply", text)


def _calls(items: Sequence[Item]) -> list[Call]:
    outputs = {
        item["call_id"]: item["output"] for item in items if item.get("type") == "function_call_output"
    }
    return [
        Call(item["name"], _data(item["arguments"]), _data(_text(outputs.get(item["call_id"], ""))))
        for item in items
        if item.get("type") == "function_call"
    ]


def _text(content: str | list[Item]) -> str:
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _data(text: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except ValueError:
        data = text
    return data if isinstance(data, dict) else {"result": data}
