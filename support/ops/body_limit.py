"""Refuse an oversized request as it arrives. Django would first spool all of it to disk."""

import io
import json
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.urls import reverse
from django.utils import translation

from support.conversations.tokens import conversation_id_of
from support.core.database import in_database
from support.core.sessions import user_of
from support.core.sheets import MAX_FILE_MIB, MIB
from support.orders.uploads import PERMISSIONS, TOO_LARGE
from support.photos import cleaning

from .proxy import respond

MAX_BODY_BYTES = 5 * 2**19
MAX_UPLOAD_BYTES = MAX_FILE_MIB * MIB + 2**16  # With room for the rest of the form.


def with_body_limit(application: Any) -> Any:
    async def limited(scope: Any, receive: Any, send: Any) -> None:
        received = 0
        allowance: tuple[int, str] | None = None

        async def counted() -> Any:
            nonlocal received, allowance
            message = await receive()
            received += len(message.get("body", b""))
            if received <= MAX_BODY_BYTES:
                return message
            limit, detail = allowance = allowance or await in_database(_allowance, scope)
            if received <= limit:
                return message
            body = json.dumps({"detail": detail, "code": "too_large"}).encode()
            await respond(send, 413, body, content_type="application/json")
            return {"type": "http.disconnect"}

        await application(scope, counted, send)

    return limited


def _allowance(scope: Any) -> tuple[int, str]:
    """How many bytes this request may have, and what to say past them."""
    request = ASGIRequest(scope, io.BytesIO())
    if _uploads_orders(request):
        return MAX_UPLOAD_BYTES, TOO_LARGE
    if request.path == reverse("chat:photos") and conversation_id_of(request):
        with translation.override(translation.get_language_from_request(request)):
            return cleaning.MAX_BYTES, str(cleaning.too_large())
    return MAX_BODY_BYTES, "A request's body may be 2.5 MiB at most."


def _uploads_orders(request: ASGIRequest) -> bool:
    """Whether this is the orders' upload page, and its sender is logged in and may use it."""
    if request.path != reverse("admin:orders_import"):
        return False
    user = user_of(request.COOKIES)
    return user is not None and user.is_staff and user.has_perms(PERMISSIONS)
