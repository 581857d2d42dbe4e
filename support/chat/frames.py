"""Read what a client sends."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple
from uuid import UUID

from support.conversations import wishes
from support.core.errors import Refused
from support.refunds.decisions import withdraw_refund

MAX_FRAME_CHARACTERS = 64_000
_EXPECTED = 'Send a text frame such as {"type": "message", "id": "<a new UUID>", "text": "Hello"}.'
_PLAIN_WISHES = {"person": wishes.request_person, "leave_queue": wishes.leave_queue, "end": wishes.end_chat}


class Message(NamedTuple):
    client_id: UUID
    text: str
    photo_ids: list[UUID]


class Wish(NamedTuple):
    """An action, and what it takes after the conversation's ID."""

    type: str
    action: Callable[..., None]
    arguments: tuple[Any, ...] = ()


class Signal(NamedTuple):
    """What a client sends by itself, not at the customer's word."""

    type: str
    seq: int = 0


def read_frame(frame: str | None) -> Message | Wish | Signal:
    if frame and len(frame) > MAX_FRAME_CHARACTERS:
        raise Refused(f"A frame may have at most {MAX_FRAME_CHARACTERS} characters.", code="too_long")
    try:
        match json.loads(frame or ""):
            case {"type": "message", "id": str(client_id), "text": str(text), **rest}:
                if isinstance(photos := rest.get("photos", []), list):
                    return Message(UUID(client_id), text, [UUID(str(each)) for each in photos])
            case {"type": "withdraw", "refund": str(refund_id)}:
                return Wish("withdraw", withdraw_refund, (UUID(refund_id),))
            case {"type": "rate", "score": score} if type(score) is int:
                return Wish("rate", wishes.rate, (score,))
            case {"type": "address", "email": str(address)}:
                return Wish("address", wishes.leave_address, (address,))
            case {"type": str(name)} if name in _PLAIN_WISHES:
                return Wish(name, _PLAIN_WISHES[name])
            case {"type": "typing" | "ping" as name}:
                return Signal(name)
            case {"type": "seen", "seq": seq} if type(seq) is int and seq >= 0:
                return Signal("seen", seq)
    except (ValueError, RecursionError):
        pass
    raise Refused(_EXPECTED, code="bad_frame")
