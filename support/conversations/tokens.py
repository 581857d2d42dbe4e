"""The signed credential that opens one conversation's socket and photos."""

from uuid import UUID

from django.conf import settings
from django.core import signing
from django.http import HttpRequest

LIFETIME_SECONDS = 3600
_SALT = "switchboard.socket"


def token_for(conversation_id: UUID) -> str:
    return signing.TimestampSigner(salt=_SALT).sign(str(conversation_id))


def socket_path(conversation_id: UUID) -> str:
    return f"/ws/chat?token={token_for(conversation_id)}"


def own_origin(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"


def socket_url(request: HttpRequest, conversation_id: UUID) -> str:
    return own_origin(request).replace("http", "ws", 1) + socket_path(conversation_id)


def conversation_id_in(token: str) -> UUID | None:
    try:
        return UUID(signing.TimestampSigner(salt=_SALT).unsign(token, max_age=LIFETIME_SECONDS))
    except signing.BadSignature:
        return None


def conversation_id_of(request: HttpRequest) -> UUID | None:
    return conversation_id_in(request.headers.get("Authorization", "").removeprefix("Bearer "))
