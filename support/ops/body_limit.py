"""Refuse an oversized request as it arrives. Django would first spool all of it to disk."""

import io
import json
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.urls import reverse

from support.core.database import in_database
from support.core.sessions import user_of
from support.core.sheets import MAX_FILE_MIB, MIB
from support.orders.uploads import PERMISSIONS, TOO_LARGE

MAX_BODY_BYTES = 5 * 2**19
MAX_UPLOAD_BYTES = MAX_FILE_MIB * MIB + 2**16  # With room for the rest of the form.


def with_body_limit(application: Any) -> Any:
    async def limited(scope: Any, receive: Any, send: Any) -> None:
        received, is_upload = 0, False

        async def counted() -> Any:
            nonlocal received, is_upload
            message = await receive()
            received += len(message.get("body", b""))
            if received <= MAX_BODY_BYTES:
                return message
            is_upload = is_upload or await in_database(_uploads_orders, scope)
            if is_upload and received <= MAX_UPLOAD_BYTES:
                return message
            detail = TOO_LARGE if is_upload else "A request's body may be 2.5 MiB at most."
            headers = [(b"content-type", b"application/json")]
            await send({"type": "http.response.start", "status": 413, "headers": headers})
            await send({"type": "http.response.body", "body": json.dumps({"detail": detail}).encode()})
            return {"type": "http.disconnect"}

        await application(scope, counted, send)

    return limited


def _uploads_orders(scope: Any) -> bool:
    """Whether this is the orders' upload page, and its sender is logged in and may use it."""
    if scope["path"] != reverse("admin:orders_import"):
        return False
    user = user_of(ASGIRequest(scope, io.BytesIO()).COOKIES)
    return user is not None and user.is_staff and user.has_perms(PERMISSIONS)
