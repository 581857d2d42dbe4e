from typing import cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest


def require(request: HttpRequest, *permissions: str) -> User:
    if not request.user.has_perms(permissions):
        raise PermissionDenied
    return cast(User, request.user)
