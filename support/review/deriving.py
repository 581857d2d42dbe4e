"""Work out a conversation's summary from its lines and traces. Nothing here queries."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, timedelta
from itertools import groupby, pairwise
from typing import Any

from agents_app.guardrails.folding import fold
from agents_app.runtime.values import Entry, Kind
from support.conversations.models import Event, Owner
from support.turns.models import Turn

from .models import PERSON, Hop, Outcome, Reason, SearchText, Summary, Usage
from .suspicion import WEIGHTS, signs
from .tokens import index_tokens

SEARCHED_KINDS = (*Event.WRITTEN_KINDS, Kind.REFUND, Kind.CHANGE)
_AMOUNTS = ("input_tokens", "output_tokens", "cost")


@dataclass
class Source:
    conversation: Any
    """Its columns, and `who` its customer is."""
    lines: list[Entry] = field(default_factory=list)
    traces: list[Any] = field(default_factory=list)
    refunds: set[str] = field(default_factory=set)


@dataclass
class Derived:
    summary: Summary
    text: SearchText
    hops: list[Hop]
    usages: list[Usage]


def derive(source: Source) -> Derived:
    conversation, lines = source.conversation, source.lines
    day = conversation.created_at.astimezone(UTC).date()
    shared = {"summary_id": conversation.id, "team_id": conversation.team_id, "day": day}
    visits, kinds = _visits(lines), Counter(line.kind for line in lines)
    route = [step for step, _ in groupby(step for visit in visits for step in visit)]
    acted = {line.data["agent"] for line in lines if line.data.get("agent")}
    summary = Summary(
        conversation_id=conversation.id,
        team_id=conversation.team_id,
        started_at=conversation.created_at,
        day=day,
        outcome=_outcome(conversation, kinds),
        needed_person=PERSON in route,
        route=route,
        agents=sorted(acted.union(route) - {PERSON}),
        refunds=sorted(source.refunds),
        rating=next((line.data["score"] for line in reversed(lines) if line.kind == Kind.RATING), None),
        messages=sum(kinds[kind] for kind in Event.MESSAGE_KINDS),
        guardrail_hits=kinds[Kind.GUARDRAIL],
        first_reply_ms=_first_reply_ms(lines),
        failed_turns=sum(
            line.kind == Kind.ESCALATION and bool(line.data.get("is_failure")) for line in lines
        ),
        last_seq=conversation.last_seq,
        updated_at=conversation.updated_at,
        **_of_traces(source.traces),
        **_suspicion(source),
    )
    pairs = Counter(pair for visit in visits for pair in pairwise(visit))
    hops = [Hop(source=start, target=end, times=times, **shared) for (start, end), times in pairs.items()]
    return Derived(summary, _search_text(source), hops, _usages(source.traces, shared))


def _visits(lines: Sequence[Entry]) -> list[list[str]]:
    """Who had the conversation, in order, between one resolution and the next."""
    visits: list[list[str]] = [[]]
    for line in lines:
        if line.kind == Kind.RESOLUTION:
            visits.append([])
        elif line.kind in (Kind.ESCALATION, Kind.TAKEOVER):
            visits[-1] += [line.data.get("agent", ""), PERSON]
        elif line.kind in (Kind.HANDOFF, Kind.HANDBACK, Kind.AGENT):
            visits[-1] += [line.data.get("agent", ""), line.data.get("to", "")]
        elif line.kind == Kind.TOOL and not line.data.get("aside"):
            visits[-1].append(line.data.get("agent", ""))
    return [[step for step, _ in groupby(filter(None, visit))] for visit in visits]


def _outcome(conversation: Any, kinds: Counter[str]) -> Outcome:
    if not conversation.is_resolved:
        open_ones = {Owner.AGENT: Outcome.ONGOING, Owner.QUEUE: Outcome.WAITING}
        return open_ones.get(conversation.owner, Outcome.PERSON)
    if kinds[Kind.TAKEOVER] or not kinds[Kind.CUSTOMER]:  # Staff open one for a refund that they raise.
        return Outcome.PERSON
    return Outcome.ABANDONED if kinds[Kind.ESCALATION] else Outcome.AGENTS


def _first_reply_ms(lines: Sequence[Entry]) -> int | None:
    asked = None
    for line in lines:
        if line.kind == Kind.CUSTOMER:
            asked = asked or line.at
        elif asked and line.kind in (Kind.AGENT, Kind.OPERATOR):
            return max(0, round((line.at - asked) / timedelta(milliseconds=1)))
    return None


def _of_traces(traces: Sequence[Any]) -> dict[str, Any]:
    committed = [trace for trace in traces if trace.outcome in Turn.COMMITTED]
    releases = list(dict.fromkeys(t.release_id for t in traces if t.outcome != Turn.Outcome.SUGGESTED))
    return {
        "release_id": releases[0] if releases else None,
        "releases": releases,
        "turns": len(committed),
        "turn_ms": sum(trace.duration_ms for trace in committed),
        "traces": len(traces),
        "last_trace": max((trace.id for trace in traces), default=0),
        **{name: sum(getattr(trace, name) for trace in traces) for name in _AMOUNTS},
    }


def _suspicion(source: Source) -> dict[str, Any]:
    found = list(signs(source.lines))
    for trace in source.traces:
        if (
            trace.needs_review and trace.outcome not in Turn.COMMITTED
        ):  # A void turn's lines were never stored.
            before = [line.seq for line in source.lines if line.at <= trace.started_at]
            found.append((Reason.GUARDRAIL, max(before, default=1)))
    present = {reason for reason, _ in found}
    return {
        "reasons": [reason.value for reason in Reason if reason in present],
        "suspicion": sum(WEIGHTS[reason] for reason in present),
        "review_due_seq": max((seq for _, seq in found), default=1),
    }


def _usages(traces: Sequence[Any], shared: dict[str, Any]) -> list[Usage]:
    calls: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for trace in traces:
        for step in trace.steps:
            if step["kind"] == "model":
                calls.setdefault((step["agent"], step["name"]), []).append(step)
    return [
        Usage(
            agent=agent,
            model=model,
            calls=len(steps),
            **{name: sum(step.get(name, 0) for step in steps) for name in _AMOUNTS},
            **shared,
        )
        for (agent, model), steps in calls.items()
    ]


def _search_text(source: Source) -> SearchText:
    conversation = source.conversation
    # The customer, then a line for each `seq`. No search holds a line break, so no phrase spans two.
    texts = {line.seq: fold(line.text) for line in source.lines if line.kind in SEARCHED_KINDS}
    texts[0] = fold(f"{conversation.who} · {conversation.contact_email}")
    folded = "\n".join(texts.get(seq, "") for seq in range(max(texts) + 1))
    return SearchText(
        summary_id=conversation.id, customer=conversation.who, folded=folded, tokens=index_tokens(folded)
    )
