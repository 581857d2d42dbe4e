from typing import NamedTuple

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from support.accounts.actions import account_for_key
from support.core import limits


class Caller(NamedTuple):
    account: User
    permissions: set[str]


class ApiRequest(HttpRequest):
    auth: Caller


class KeyAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Caller | None:
        if (found := account_for_key(token)) is None:
            return None
        caller = Caller(*found)
        if not limits.API_CALLS.allows(caller.account.pk):
            raise HttpError(429, "This account has made too many calls. Try again in a minute.")
        return caller


def require(request: ApiRequest, *any_of: str) -> None:
    if request.auth.permissions.isdisjoint(any_of):
        raise HttpError(403, "This key's roles do not allow that.")
