"""A browser that has logged in before keeps a mark of it, so that strangers' guesses cannot lock it out.

The mark opens nothing. It lapses when the password changes.
"""

import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.core import signing
from django.http import HttpRequest, HttpResponse

COOKIE = "switchboard_browser"
LIFETIME_SECONDS = 365 * 24 * 3600
MOST_PEOPLE = 10


def known_browser(request: HttpRequest, user: User) -> str:
    """This browser's id for the user, or blank."""
    return next(filter(None, (_id_in(mark, user) for mark in _marks(request))), "")


def remember_browser(request: HttpRequest, response: HttpResponse, user: User) -> None:
    own = _signer(user).sign(known_browser(request, user) or secrets.token_hex(8))
    others = [mark for mark in _marks(request) if not _id_in(mark, user)]
    response.set_cookie(
        COOKIE,
        "|".join([own, *others][:MOST_PEOPLE]),
        max_age=LIFETIME_SECONDS,
        httponly=True,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )


def _marks(request: HttpRequest) -> list[str]:
    return [mark for mark in request.COOKIES.get(COOKIE, "").split("|") if mark][:MOST_PEOPLE]


def _id_in(mark: str, user: User) -> str:
    try:
        return _signer(user).unsign(mark)
    except signing.BadSignature:
        return ""


def _signer(user: User) -> signing.Signer:
    return signing.Signer(salt=f"switchboard.browser:{user.pk}:{user.password}")
