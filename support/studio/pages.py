"""What the studio's pages share."""

from typing import Any, cast

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from agents_app.definitions.models import Team

# Importing and discarding can write any part of a team.
_PARTS = ("team", "contextfield", "agent", "handoff", "consultation", "route", "rule")
MAY_VIEW = ["definitions.view_team"]
MAY_REPLACE = [f"definitions.change_{part}" for part in _PARTS]


def require(request: HttpRequest, permissions: list[str]) -> User:
    if not request.user.has_perms(permissions):
        raise PermissionDenied
    return cast(User, request.user)


def viewed_team(request: HttpRequest, pk: int) -> Team:
    require(request, MAY_VIEW)
    return get_object_or_404(Team.objects.select_related("live_release"), pk=pk)


def page(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    return render(request, f"admin/studio/{name}.html", admin.site.each_context(request) | context)


def posted_share(request: HttpRequest) -> int:
    """Zero, which no canary takes, for what is no whole number."""
    typed = request.POST.get("share", "").strip().rstrip("%％")[:9]
    return int(typed) if typed.isdecimal() else 0
