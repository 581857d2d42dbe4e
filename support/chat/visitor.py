"""What a browser asks for, and how it proves that a conversation is its own.

The page has a cookie of its own, so that staff logging in or out leaves it alone. The widget, whose cookies a
browser may block, keeps a signed pass in its frame's storage.
"""

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.utils import translation

from agents_app.definitions.models import Team
from agents_app.definitions.specs import live_team
from support.conversations.models import Conversation

COOKIE = "switchboard_chat"
LIFETIME_SECONDS = 30 * 24 * 3600
REMEMBERED = 10
_PASS_SALT = "switchboard.guest"


def language_of(request: HttpRequest) -> str:
    asked = request.GET.get("language", "")[:2].lower()
    return asked if asked in ("en", "zh") else translation.get_language_from_request(request)[:2]


def team_of(request: HttpRequest) -> Team | None:
    slug = request.GET.get("team", "")
    return live_team(slug) if slug.isprintable() else None


def guest_pass(conversation: Conversation) -> str:
    return signing.TimestampSigner(salt=_PASS_SALT).sign(str(conversation.pk))


def conversation_in(given: str) -> Conversation | None:
    """The one that this pass is for."""
    try:
        pk = signing.TimestampSigner(salt=_PASS_SALT).unsign(given, max_age=LIFETIME_SECONDS)
    except signing.BadSignature:
        return None
    return Conversation.objects.filter(pk=pk).first()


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
