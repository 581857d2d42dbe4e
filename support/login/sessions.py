"""Beginning and ending sessions. One is logged in only after its last step, so nothing else has to check."""

import time
from collections.abc import Iterable

from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from support.accounts.actions import audit
from support.core.networks import client_network

from .browsers import remember_browser

HALFWAY_SECONDS = 15 * 60
_HALFWAY = "login.halfway"


def hold_halfway(request: HttpRequest, user: User) -> None:
    """The password was right, and the second factor is still to come."""
    auth.logout(request)
    request.session[_HALFWAY] = [user.pk, user.get_session_auth_hash(), time.time() + HALFWAY_SECONDS]


def halfway_user(request: HttpRequest) -> User | None:
    pk, password_hash, until = request.session.get(_HALFWAY, (None, "", 0))
    user = User.objects.filter(pk=pk, is_active=True).first() if time.time() < until else None
    return user if user and user.get_session_auth_hash() == password_hash else None


def log_in(request: HttpRequest, response: HttpResponse, user: User, *, proof: str) -> HttpResponse:
    request.session.pop(_HALFWAY, None)
    audit("login.succeeded", user, actor=user, proof=proof, address=client_network(request))
    auth.login(request, user)
    remember_browser(request, response, user)
    SessionStore.clear_expired()
    return response


def end_sessions(user_ids: Iterable[int], *, sparing: str | None = None) -> None:
    """Those that are halfway too. An open console finds out at its next redraw."""
    wanted = set(map(str, user_ids))
    for session in Session.objects.filter(expire_date__gt=timezone.now()).exclude(pk=sparing):
        data = session.get_decoded()
        if str(data.get(auth.SESSION_KEY) or data.get(_HALFWAY, [""])[0]) in wanted:
            session.delete()
