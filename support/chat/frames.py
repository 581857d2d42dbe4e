"""Read what a client sends."""

import json
from uuid import UUID

from support.core.errors import Refused

MAX_FRAME_CHARACTERS = 64_000
_EXPECTED = 'Send a text frame such as {"type": "message", "id": "<a new UUID>", "text": "Hello"}.'


def read_message(frame: str | None) -> tuple[UUID, str]:
    if frame and len(frame) > MAX_FRAME_CHARACTERS:
        raise Refused(f"A frame may have at most {MAX_FRAME_CHARACTERS} characters.", code="too_long")
    try:
        match json.loads(frame or ""):
            case {"type": "message", "id": str(client_id), "text": str(text)}:
                return UUID(client_id), text
    except (ValueError, RecursionError):
        pass
    raise Refused(_EXPECTED, code="bad_frame")
