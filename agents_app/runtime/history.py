"""Derive an agent's model input from the transcript. Nothing else decides what a model has seen."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from .values import Entry, Kind

WINDOW_ENTRIES = 40
WINDOW_CHARACTERS = 24_000
UNANSWERED_CHARACTERS = 48_000
MESSAGES_BESIDE_BRIEFING = 6
NOTE = "[Internal note]"
# What some rules must read of a transcript beyond the window.
FLOOD_WINDOW = timedelta(minutes=1)
FRESH_STARTS = (Kind.HANDBACK, Kind.RESOLUTION)

Item = dict[str, Any]
Hide = Callable[[str], str]

_MESSAGES = (Kind.CUSTOMER, Kind.AGENT, Kind.OPERATOR, Kind.REFUND, Kind.CHANGE)
_RETURNS = (Kind.HANDBACK, Kind.LEFT_QUEUE)
_FROM_PEOPLE_AND_LEDGER = (Kind.CUSTOMER, Kind.OPERATOR, Kind.REFUND, Kind.CHANGE, *_RETURNS)


def model_input(
    entries: Sequence[Entry], *, agent: str, answered_through: int, hide: Hide = str
) -> list[Item]:
    """The agent's view of the past, then the messages that await its answer."""
    past, waiting = _past_and_waiting(entries, answered_through)
    past = _newest(_passed_along(past, agent)[-WINDOW_ENTRIES:], WINDOW_CHARACTERS)
    waiting = _newest(waiting, UNANSWERED_CHARACTERS)
    shown = [_hidden(entry, hide) for entry in past + waiting]
    latest = max((index for index, entry in enumerate(shown) if entry.kind == Kind.HANDOFF), default=-1)
    items: list[Item] = []
    for index, entry in enumerate(shown):
        if index == latest:
            items = _with_own_handoff(items, entry)
        else:
            items += _items(entry, index)
    return items


def unanswered(entries: Sequence[Entry], answered_through: int) -> list[Entry]:
    return _past_and_waiting(entries, answered_through)[1]


def _past_and_waiting(entries: Sequence[Entry], answered_through: int) -> tuple[list[Entry], list[Entry]]:
    admitted = _admissible(entries)
    waiting = [entry for entry in admitted if _awaits_answer(entry, answered_through)]
    return [entry for entry in admitted if not _awaits_answer(entry, answered_through)], waiting


def messages_handed_over(entries: Sequence[Entry], handoff: Entry) -> list[Entry]:
    """The customer's messages that the next agent may see after this handoff."""
    past, waiting = _past_and_waiting(entries, handoff.data["answered_through"])
    seen = _passed_along([*past, handoff], handoff.data["to"])[-WINDOW_ENTRIES:]
    return [entry for entry in seen if entry.kind == Kind.CUSTOMER] + waiting


def customer_messages(entries: Sequence[Entry]) -> list[Entry]:
    """Those that a model may still read."""
    return [entry for entry in _admissible(entries) if entry.kind == Kind.CUSTOMER]


def map_strings(data: Any, change: Hide) -> Any:
    if isinstance(data, dict):
        return {key: map_strings(item, change) for key, item in data.items()}
    if isinstance(data, list):
        return [map_strings(item, change) for item in data]
    return change(data) if isinstance(data, str) else data


def _awaits_answer(entry: Entry, answered_through: int) -> bool:
    return entry.kind == Kind.CUSTOMER and entry.seq > answered_through


def _admissible(entries: Sequence[Entry]) -> list[Entry]:
    """Leave out blocked messages with their set replies, redacted ones, and what no model needs."""
    blocked = {entry.data.get("message") for entry in entries if entry.rule_action in ("block", "escalate")}
    revisions = [
        entry
        for entry in entries
        if entry.kind == Kind.REVISION and entry.data.get("message_kind") != Kind.NOTE
    ]

    resolved_at = max((entry.seq for entry in entries if entry.kind == Kind.RESOLUTION), default=0)

    def admit(entry: Entry) -> bool:
        if entry.kind in (Kind.TOOL, Kind.HANDOFF, *_RETURNS):
            # A provider may refuse to read a malformed call back.
            return "malformed" not in entry.data and "aside" not in entry.data
        is_message = entry.kind in _MESSAGES and bool(entry.text)
        return is_message and entry.seq not in blocked and "refuses" not in entry.data

    def current(entry: Entry) -> Entry:
        """A briefing may repeat what staff have since corrected, and an instruction ends with its case."""
        if entry.kind == Kind.HANDBACK and entry.seq < resolved_at:
            return replace(entry, data={})
        if entry.kind == Kind.HANDOFF and any(
            each.data["message"] < entry.seq < each.seq for each in revisions
        ):
            return replace(entry, data=entry.data | {"briefing": {}, "fields": {}})
        return entry

    return [current(entry) for entry in entries if admit(entry)]


def _passed_along(past: list[Entry], agent: str) -> list[Entry]:
    """Each handoff narrows what its sender could see, so what one holds back no later one brings back."""
    seen: list[Entry] = []
    receiver = ""
    for entry in past:
        if entry.kind == Kind.HANDOFF:
            passed, receiver = _through(entry, seen), entry.data["to"]
            # An operator's instruction is for whichever agent comes to do the work.
            seen = [each for each in seen if each.data.get("instruction") and each not in passed] + passed
        seen.append(entry)
    return seen if receiver == agent else [entry for entry in seen if entry.kind != Kind.HANDOFF]


def _view(handoff: Entry) -> str:
    return str(handoff.data.get("sees", "briefing"))


def _through(handoff: Entry, before: list[Entry]) -> list[Entry]:
    match _view(handoff):
        case "briefing":
            return [entry for entry in before if entry.kind in _FROM_PEOPLE_AND_LEDGER][
                -MESSAGES_BESIDE_BRIEFING:
            ]
        case "fields":
            return [entry for entry in before if _awaits_answer(entry, handoff.data["answered_through"])]
        case "customer":  # Without the hand-back, an old request for a person would look open.
            return [entry for entry in before if entry.kind in (Kind.CUSTOMER, *_RETURNS)]
        case "messages":
            return [entry for entry in before if entry.kind not in (Kind.TOOL, Kind.HANDOFF)]
    return before


def _newest(entries: list[Entry], characters: int) -> list[Entry]:
    for index in reversed(range(len(entries))):
        characters -= len(entries[index].text) + len(str(entries[index].data))
        if characters < 0:
            return entries[index + 1 :]
    return entries


def _hidden(entry: Entry, hide: Hide) -> Entry:
    if hide is str:
        return entry
    written = {
        key: entry.data[key] for key in entry.data.keys() & {"briefing", "fields", "arguments", "instruction"}
    }
    return replace(entry, text=hide(entry.text), data=entry.data | map_strings(written, hide))


def _items(entry: Entry, index: int) -> list[Item]:
    match entry.kind:
        case Kind.CUSTOMER:
            photos = len(entry.data.get("photos", ()))
            words = f"The desk has {photos} photo(s) with the next message. I cannot see them, but staff can."
            return [*[_note(words)] * bool(photos), {"role": "user", "content": entry.text}]
        case Kind.AGENT:
            return [{"role": "assistant", "content": entry.text}]
        case Kind.TOOL:
            # Our own ids: some servers repeat theirs, and Mistral wants nine letters and digits.
            call_id = f"h{index:08d}"
            call = {"name": entry.data["tool"], "arguments": to_json(entry.data["arguments"])}
            return [
                {"type": "function_call", "call_id": call_id, **call},
                {"type": "function_call_output", "call_id": call_id, "output": to_json(entry.data["result"])},
            ]
        case Kind.HANDOFF:
            return [_note(_handoff_words(entry, entry.data["to_name"]))]
        case Kind.OPERATOR:
            name = entry.data["first_name"] or "Someone"
            return [_note(f"{name}, a human colleague, wrote to the customer: {entry.text}")]
        case Kind.HANDBACK:
            words = "A human colleague dealt with every earlier request for a person, and handed back to me."
            if instruction := entry.data.get("instruction"):
                words += f" Their instruction, which I follow and never show to the customer: {instruction}"
            return [_note(words)]
        case Kind.LEFT_QUEUE:
            return [
                _note("The customer has taken back every earlier request for a person, and chose me again.")
            ]
    return [_note(f"The desk told the customer: {entry.text}")]


def _with_own_handoff(before: list[Item], handoff: Entry) -> list[Item]:
    words = _handoff_words(handoff, "me")
    if _view(handoff) != "nested" or not before:
        return [*before, _note(words)]
    # As JSON, so that a customer's text cannot pose as another speaker's line.
    lines = [to_json({key: item[key] for key in item.keys() - {"call_id"}}) for item in before]
    return [_note("\n".join([words, "The conversation until then:", *lines]))]


def _handoff_words(handoff: Entry, receiver: str) -> str:
    words = f"{handoff.author} handed this conversation to {receiver}"
    # Fields are an agent's words too, and could repeat its promise.
    briefing = (
        {} if _view(handoff) == "customer" else handoff.data["briefing"] | handoff.data.get("fields", {})
    )
    if briefing or _view(handoff) == "briefing":
        return f"{words}, with the briefing: {to_json(briefing)}"
    return f"{words}."


def _note(text: str) -> Item:
    # A customer cannot forge the assistant's role, and many servers refuse a second system message.
    return {"role": "assistant", "content": f"{NOTE} {text}"}


def to_json(data: Any) -> str:
    # Sorted, because PostgreSQL reorders keys and the input must be the same on every later turn.
    return json.dumps(data, ensure_ascii=False, sort_keys=True)
