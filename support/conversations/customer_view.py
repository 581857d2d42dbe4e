"""What a customer may see of a transcript. A kind that is not listed here never reaches them."""

from collections.abc import Callable
from typing import Any

from agents_app.runtime.values import Kind

from .markup import message_html
from .models import Event

Frame = dict[str, Any]


def _message(event: Event, role: str, author: str = "") -> Frame:
    frame = {"type": "message", "role": role, "author": author, "at": event.at.isoformat()}
    return frame | {"text": event.text, "html": event.html}


def _system(event: Event) -> Frame:
    return _message(event, "system")


def _those_present(event: Event, *names: str) -> Frame:
    return {name: event.data[name] for name in names if name in event.data}


def _refund(event: Event) -> Frame:
    terms = _those_present(event, "order", "amount")
    return _system(event) | {"refund": event.data["refund"], "refund_status": event.data["status"], **terms}


def _change(event: Event) -> Frame:
    return _system(event) | {"change": event.data["change"], "change_status": event.data["status"]}


def _resolution(event: Event) -> Frame:
    return _system(event) | {"ends": True, "asks_rating": event.data.get("cause") != "blocked"}


def _own_message(event: Event) -> Frame:
    frame = _message(event, "customer") | {"id": str(event.client_id)}
    return frame | _those_present(event, "photos", "has_no_words")


def _revision(event: Event) -> Frame | None:
    if event.data["message_kind"] not in Event.MESSAGE_KINDS:
        return None
    html = message_html(event.data["message_kind"], event.text)
    return {"type": "message.revised", "message": event.data["message"], "text": event.text, "html": html}


_FRAMES: dict[str, Callable[[Event], Frame | None]] = {
    Kind.CUSTOMER: _own_message,
    Kind.AGENT: lambda event: _message(event, "agent", event.author),
    # An operator's author may be a log-in name, which is not for customers.
    Kind.OPERATOR: lambda event: _message(event, "operator", event.data["first_name"]),
    Kind.REFUND: _refund,
    Kind.CHANGE: _change,
    Kind.ESCALATION: lambda event: _system(event) | _those_present(event, "short_text"),
    Kind.TAKEOVER: _system,
    Kind.HANDBACK: _system,
    Kind.LEFT_QUEUE: _system,
    Kind.RESOLUTION: _resolution,
    Kind.RATING: lambda event: {"type": "rating", "score": event.data["score"]},
    Kind.HANDOFF: lambda event: {"type": "handoff", "from": event.author, "to": event.data["to_name"]},
    Kind.REVISION: _revision,
    Kind.TURN_END: lambda event: {"type": "turn.finished"},
}
READ_AS_MESSAGES = _FRAMES.keys() - {Kind.RATING, Kind.HANDOFF, Kind.REVISION, Kind.TURN_END}


def customer_frame(event: Event) -> Frame | None:
    make = _FRAMES.get(event.kind)
    return frame | {"seq": event.seq} if make and (frame := make(event)) else None


def customer_line(event: Event) -> dict[str, Any] | None:
    """The same, in the shape that the API and webhooks give every line."""
    if (frame := customer_frame(event)) is None:
        return None
    line = {"seq": event.seq, "kind": event.kind, "at": event.at.isoformat(), "role": frame.get("role")}
    line |= {"author": frame.get("author", ""), "text": frame.get("text", "")}
    return line | {"data": {key: value for key, value in frame.items() if key not in (*line, "type")}}
