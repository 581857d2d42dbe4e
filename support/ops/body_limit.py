"""Refuse an oversized request as it arrives. Django would first spool all of it to disk."""

import json
from typing import Any

MAX_BODY_BYTES = 5 * 2**19
_REFUSAL = json.dumps({"detail": "A request's body may be 2.5 MiB at most."}).encode()


def with_body_limit(application: Any) -> Any:
    async def limited(scope: Any, receive: Any, send: Any) -> None:
        received = 0

        async def counted() -> Any:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= MAX_BODY_BYTES:
                return message
            headers = [(b"content-type", b"application/json")]
            await send({"type": "http.response.start", "status": 413, "headers": headers})
            await send({"type": "http.response.body", "body": _REFUSAL})
            return {"type": "http.disconnect"}

        await application(scope, counted, send)

    return limited
