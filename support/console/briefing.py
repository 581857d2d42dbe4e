"""What an operator needs to know on taking over, gathered from the transcript. No model is asked."""

from dataclasses import dataclass, field

from django.db.models import Max

from agents_app.runtime.values import Kind
from agents_app.spec.context import as_text
from support.conversations.models import Conversation, Event

EVENTS_READ = 100
_KINDS = (Kind.HANDOFF, Kind.ESCALATION, Kind.TOOL)


@dataclass
class Briefing:
    intent: str = ""
    is_quoted: bool = False
    """No agent has said what the customer wants, so the intent is their own words."""
    facts: list[str] = field(default_factory=list)
    orders: list[str] = field(default_factory=list)
    """Those that tools have found."""
    todo: str = ""
    why_queued: str = ""


def briefing_of(conversation: Conversation) -> Briefing:
    briefing = Briefing()
    for event in _current_case(conversation):
        match event.kind:
            case Kind.CUSTOMER:
                briefing.intent, briefing.is_quoted = event.text, True
            case Kind.HANDOFF:
                _take(briefing, event.data["briefing"], event.data.get("fields", {}))
            case Kind.ESCALATION if event.data["from_model"]:
                briefing.why_queued = ""
                _take(briefing, {"intent": event.data["reason"], **event.data.get("briefing", {})}, {})
            case Kind.ESCALATION:
                briefing.why_queued = event.data["reason"]
            case Kind.TOOL if (order := event.data.get("result", {}).get("order_id")) not in (
                None,
                *briefing.orders,
            ):
                briefing.orders.append(order)
    return briefing


def _current_case(conversation: Conversation) -> list[Event]:
    """Since it was last resolved, unless an operator has reopened it and the customer has not written."""
    resolved = conversation.events.filter(kind=Kind.RESOLUTION, seq__lt=conversation.last_customer_seq)
    case = conversation.events.filter(seq__gt=resolved.aggregate(seq=Max("seq", default=0))["seq"])
    opening = case.filter(kind=Kind.CUSTOMER).exclude(text="")[:1]
    return [*opening, *reversed(case.filter(kind__in=_KINDS).order_by("-seq")[:EVENTS_READ])]


def _take(briefing: Briefing, told: dict[str, str], fields: dict[str, str]) -> None:
    """Facts add up. A later intent replaces the earlier one, with what was left to do about it."""
    if told.get("intent"):
        briefing.intent, briefing.is_quoted, briefing.todo = told["intent"], False, told.get("todo", "")
    for fact in (told.get("key_fields"), told.get("confirmed_facts"), fields and as_text(fields)):
        if fact and fact not in briefing.facts:
            briefing.facts.append(str(fact))
