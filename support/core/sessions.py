"""Who is logged in, for a view and for code that runs outside Django's middleware."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, cast

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest


class StaffRequest(HttpRequest):
    user: User


def user_of(cookies: Mapping[str, str]) -> User | None:
    session = SessionStore(cookies.get(settings.SESSION_COOKIE_NAME))
    # Django would change the session's key once SECRET_KEY is rotated, but no cookie can be sent from here.
    vars(session)["cycle_key"] = lambda: None
    user = auth.get_user(cast(Any, SimpleNamespace(session=session)))
    return user if isinstance(user, User) else None
