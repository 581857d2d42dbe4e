from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from support.accounts.actions import account_for_key
from support.core import limits


class ApiRequest(HttpRequest):
    auth: User


class KeyAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        account = account_for_key(token)
        if account and not limits.API_CALLS.allows(account.pk):
            raise HttpError(429, "This account has made too many calls. Try again in a minute.")
        return account


def require(request: ApiRequest, *any_of: str) -> None:
    if not any(map(request.auth.has_perm, any_of)):
        raise HttpError(403, "This key's roles do not allow that.")
