"""Every password and code that a page takes is checked here, within the limits on guessing."""

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.translation import gettext as _

from support.core.errors import Refused
from support.core.networks import client_network

from . import throttle
from .browsers import known_browser
from .factors import spend_code
from .models import Attempt


def attempt(request: HttpRequest, kind: Attempt.Kind, name: str, browser: str = "") -> Attempt:
    account, network = throttle.account_key(name), client_network(request)
    return Attempt(kind=kind, account=account, network=network, browser=browser)


def user_with_password(request: HttpRequest, username: str, password: str) -> User | None:
    """A name that nobody has takes as long, and is locked out as soon."""
    user = User.objects.filter(username=username).first()
    tried = attempt(request, Attempt.Kind.PASSWORD, username, known_browser(request, user) if user else "")
    return throttle.guess(tried, lambda: ModelBackend().authenticate(request, username, password), user=user)


def require_password(request: HttpRequest, user: User, password: str) -> None:
    if user_with_password(request, user.username, password) is None:
        raise Refused(_("That is not your current password."))


def require_code(request: HttpRequest, user: User, code: str) -> None:
    tried = attempt(request, Attempt.Kind.CODE, user.username)
    if not throttle.guess(tried, lambda: spend_code(user, code), user=user):
        raise Refused(_("That code is wrong, or has been used. Try the next one that your app shows."))
