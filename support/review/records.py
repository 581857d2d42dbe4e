"""Conversations as plain data, the same in the API and in exports."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from agents_app.definitions.models import Release
from support.conversations.models import Conversation, Event
from support.turns.models import Turn, Verdict

from .models import Summary

Record = dict[str, Any]

_OWN = (
    *("started_at", "updated_at", "outcome", "needed_person", "route", "agents", "releases", "refunds"),
    *("rating", "messages", "guardrail_hits", "failed_turns", "first_reply_ms"),
    *("input_tokens", "output_tokens", "cost", "suspicion", "reasons", "last_seq"),
)
_CUSTOMER = ("external_id", "name", "email")
_EVENT = ("seq", "at", "kind", "author", "text", "data")
_TURN = ("outcome", "started_at", "duration_ms", "input_tokens", "output_tokens", "cost", "steps")
_VERDICT = {"seq": "turn__read_through", "by": "by__username"} | {
    name: name for name in ("at", "is_good", "right_agent", "reason")
}
_STEP = (
    *("kind", "agent", "name", "detail", "result", "ok"),
    *("at", "duration_ms", "input_tokens", "output_tokens", "cost"),
)


def summary_records(ids: Sequence[UUID]) -> list[Record]:
    """In the order given."""
    rows = Summary.objects.filter(pk__in=ids).values(
        *("pk", "team__slug", *_OWN, "reviewed_through", "review_due_seq", "reviewed_by__username"),
        *(f"conversation__customer__{name}" for name in _CUSTOMER),
    )
    by_id = {row["pk"]: row for row in rows}
    releases = {pk for row in by_id.values() for pk in row["releases"]}
    numbers = dict(Release.objects.filter(pk__in=releases).values_list("pk", "number"))
    tags = defaultdict(list)
    tagged = Conversation.tags.through.objects.filter(conversation__in=ids).order_by("tag__name")
    for pk, name in tagged.values_list("conversation", "tag__name"):
        tags[pk].append(name)
    return [
        {
            "id": row["pk"],
            "team": row["team__slug"],
            "customer": {name: row[f"conversation__customer__{name}"] for name in _CUSTOMER},
            **{name: row[name] for name in _OWN},
            "releases": [numbers[int(pk)] for pk in row["releases"]],
            "tags": tags[row["pk"]],
            "reviewed": row["reviewed_through"] >= row["review_due_seq"],
            "reviewed_by": row["reviewed_by__username"],
        }
        for row in filter(None, map(by_id.get, ids))
    ]


def with_events(records: list[Record]) -> list[Record]:
    by_id: dict[UUID, Record] = {record["id"]: record | {"events": []} for record in records}
    for pk, *line in Event.objects.filter(conversation__in=list(by_id)).values_list("conversation", *_EVENT):
        by_id[pk]["events"].append(dict(zip(_EVENT, line, strict=True)))
    return list(by_id.values())


def with_verdicts(records: list[Record]) -> list[Record]:
    """Each has the `seq` of the last line that its turn read."""
    by_id: dict[UUID, Record] = {record["id"]: record | {"verdicts": []} for record in records}
    verdicts = Verdict.objects.filter(turn__conversation__in=list(by_id)).order_by("turn__started_at")
    for pk, *values in verdicts.values_list("turn__conversation", *_VERDICT.values()):
        by_id[pk]["verdicts"].append(dict(zip(_VERDICT, values, strict=True)))
    return list(by_id.values())


def with_turns(records: list[Record]) -> list[Record]:
    """A trace's figures, and none of its text."""
    by_id: dict[UUID, Record] = {record["id"]: record | {"turns": []} for record in records}
    turns = Turn.objects.filter(conversation__in=list(by_id)).order_by("started_at")
    for pk, release, *values in turns.values_list("conversation", "release__number", *_TURN):
        turn: Record = {"release": release, **dict(zip(_TURN, values, strict=True))}
        turn["steps"] = [{name: step.get(name) for name in _STEP} for step in turn["steps"]]
        by_id[pk]["turns"].append(turn)
    return list(by_id.values())
