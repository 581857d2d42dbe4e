from typing import NamedTuple

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from support.accounts.actions import account_for_key
from support.accounts.roles import ROLES
from support.core import limits

OPEN = "conversations.open_conversation"
VIEW = "conversations.view_conversation"
OPERATE = "conversations.operate_conversation"


class Caller(NamedTuple):
    account: User
    permissions: set[str]


class ApiRequest(HttpRequest):
    auth: Caller


class Key(HttpBearer):
    """Admits a key that has any of these permissions, before its request is read."""

    openapi_description = "`switchboard apikey create NAME --role ROLE` makes one."

    def __init__(self, *any_of: str) -> None:
        super().__init__()
        self.any_of = set(any_of)

    @property
    def roles(self) -> list[str]:
        return [role for role, permissions in ROLES.items() if self.any_of.intersection(permissions)]

    def authenticate(self, request: HttpRequest, token: str) -> Caller | None:
        if (found := account_for_key(token)) is None:
            return None
        caller = Caller(*found)
        if not limits.API_CALLS.allows(caller.account.pk):
            raise HttpError(429, "This account has made too many calls. Try again in a minute.")
        if self.any_of.isdisjoint(caller.permissions):
            raise HttpError(403, f"This key's roles do not allow that. It takes {' or '.join(self.roles)}.")
        return caller
