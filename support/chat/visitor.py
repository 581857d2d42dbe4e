"""A browser's conversations, in a cookie of their own, so that staff logging in or out leaves them alone."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from agents_app.definitions.models import Team
from support.conversations.models import Conversation

COOKIE = "switchboard_chat"
LIFETIME_SECONDS = 30 * 24 * 3600
REMEMBERED = 10


def conversation_ids(request: HttpRequest) -> list[str]:
    """Newest first."""
    value = request.get_signed_cookie(COOKIE, default="", max_age=LIFETIME_SECONDS) or ""
    return value.split("|") if value else []


def current_conversation(request: HttpRequest, team: Team) -> Conversation | None:
    known = Conversation.objects.filter(pk__in=conversation_ids(request), team=team)
    return known.select_related("customer").order_by("created_at").last()


def remember(request: HttpRequest, response: HttpResponse, conversation: Conversation) -> None:
    ids = dict.fromkeys([str(conversation.pk), *conversation_ids(request)])
    response.set_signed_cookie(
        COOKIE,
        "|".join(list(ids)[:REMEMBERED]),
        max_age=LIFETIME_SECONDS,
        path="/chat/",
        httponly=True,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )
