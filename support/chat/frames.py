"""Read what a client sends."""

import json
from typing import NamedTuple
from uuid import UUID

from support.core.errors import Refused

MAX_FRAME_CHARACTERS = 64_000
_EXPECTED = 'Send a text frame such as {"type": "message", "id": "<a new UUID>", "text": "Hello"}.'


class Message(NamedTuple):
    client_id: UUID
    text: str


class Withdrawal(NamedTuple):
    refund_id: UUID


def read_frame(frame: str | None) -> Message | Withdrawal:
    if frame and len(frame) > MAX_FRAME_CHARACTERS:
        raise Refused(f"A frame may have at most {MAX_FRAME_CHARACTERS} characters.", code="too_long")
    try:
        match json.loads(frame or ""):
            case {"type": "message", "id": str(client_id), "text": str(text)}:
                return Message(UUID(client_id), text)
            case {"type": "withdraw", "refund": str(refund_id)}:
                return Withdrawal(UUID(refund_id))
    except (ValueError, RecursionError):
        pass
    raise Refused(_EXPECTED, code="bad_frame")
