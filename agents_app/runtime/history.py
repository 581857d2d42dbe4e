"""Derive an agent's model input from the transcript. Nothing else decides what a model has seen."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .values import Entry, Kind

WINDOW_ENTRIES = 40
WINDOW_CHARACTERS = 24_000
UNANSWERED_CHARACTERS = 48_000
MESSAGES_BESIDE_BRIEFING = 6
NOTE = "[Internal note]"
DESK_HEADING = "# From the desk"

Item = dict[str, Any]


def model_input(entries: Sequence[Entry], *, agent: str, answered_through: int) -> list[Item]:
    """The agent's view of the past, then the messages that await its answer."""
    past = [entry for entry in _admissible(entries) if not _awaits_answer(entry, answered_through)]
    past = _newest(_since_briefing(past, agent)[-WINDOW_ENTRIES:], WINDOW_CHARACTERS)
    waiting = _newest(unanswered(entries, answered_through), UNANSWERED_CHARACTERS)
    return [item for index, entry in enumerate(past + waiting) for item in _items(entry, index)]


def unanswered(entries: Sequence[Entry], answered_through: int) -> list[Entry]:
    return [entry for entry in _admissible(entries) if _awaits_answer(entry, answered_through)]


def messages_handed_over(entries: Sequence[Entry], answered_through: int) -> list[Entry]:
    """The customer's messages that the next agent may see, if the conversation is handed off now."""
    written = [entry for entry in _admissible(entries) if entry.kind == Kind.CUSTOMER]
    return written[-MESSAGES_BESIDE_BRIEFING - len(unanswered(entries, answered_through)) :]


def _awaits_answer(entry: Entry, answered_through: int) -> bool:
    return entry.kind == Kind.CUSTOMER and entry.seq > answered_through


def _admissible(entries: Sequence[Entry]) -> list[Entry]:
    """Leave out blocked messages with their set replies, redacted ones, and what no model needs."""
    blocked = {entry.data.get("message") for entry in entries if entry.kind == Kind.GUARDRAIL}
    revisions = [entry for entry in entries if entry.kind == Kind.REVISION]

    def admit(entry: Entry) -> bool:
        if entry.kind in (Kind.TOOL, Kind.HANDOFF, Kind.HANDBACK):
            return "malformed" not in entry.data  # A provider may refuse to read such a call back.
        is_message = entry.kind in (Kind.CUSTOMER, Kind.AGENT, Kind.OPERATOR, Kind.REFUND)
        return is_message and bool(entry.text) and entry.seq not in blocked and "refuses" not in entry.data

    def current(entry: Entry) -> Entry:
        """A briefing may repeat what staff have since corrected."""
        if entry.kind == Kind.HANDOFF and any(
            each.data["message"] < entry.seq < each.seq for each in revisions
        ):
            return replace(entry, data=entry.data | {"briefing": {}})
        return entry

    return [current(entry) for entry in entries if admit(entry)]


def _since_briefing(past: list[Entry], agent: str) -> list[Entry]:
    """From before its briefing an agent sees what people and the ledger said, and no other agent's work."""
    handoffs = [index for index, entry in enumerate(past) if entry.kind == Kind.HANDOFF]
    if not handoffs or past[handoffs[-1]].data["to"] != agent:
        return [entry for entry in past if entry.kind != Kind.HANDOFF]
    before, since = past[: handoffs[-1]], past[handoffs[-1] :]
    kept = [entry for entry in before if entry.kind not in (Kind.AGENT, Kind.TOOL, Kind.HANDOFF)]
    return kept[-MESSAGES_BESIDE_BRIEFING:] + since


def _newest(entries: list[Entry], characters: int) -> list[Entry]:
    for index in reversed(range(len(entries))):
        characters -= len(entries[index].text) + len(str(entries[index].data))
        if characters < 0:
            return entries[index + 1 :]
    return entries


def _items(entry: Entry, index: int) -> list[Item]:
    match entry.kind:
        case Kind.CUSTOMER:
            return [{"role": "user", "content": entry.text}]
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
    # A customer cannot forge the assistant's role, and many servers refuse a second system message.
    return [{"role": "assistant", "content": f"{NOTE} {_note(entry)}"}]


def _note(entry: Entry) -> str:
    match entry.kind:
        case Kind.HANDOFF:
            briefing = to_json(entry.data["briefing"])
            return f"{entry.author} handed this conversation to me, with the briefing: {briefing}"
        case Kind.OPERATOR:
            name = entry.data["first_name"] or "Someone"
            return f"{name}, a human colleague, wrote to the customer: {entry.text}"
        case Kind.HANDBACK:
            return "A human colleague dealt with every earlier request for a person, and handed back to me."
    return f"The desk told the customer: {entry.text}"


def to_json(data: Any) -> str:
    # Sorted, because PostgreSQL reorders keys and the input must be the same on every later turn.
    return json.dumps(data, ensure_ascii=False, sort_keys=True)
