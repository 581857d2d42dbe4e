"""What the studio's pages share."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from agents_app.definitions.models import Team
from support.accounts.access import require

# Importing and discarding can write any part of a team.
_PARTS = ("team", "contextfield", "agent", "handoff", "consultation", "route", "rule")
MAY_VIEW = ["definitions.view_team"]
MAY_REPLACE = [f"definitions.change_{part}" for part in _PARTS]


def viewed_team(request: HttpRequest, pk: int) -> Team:
    require(request, *MAY_VIEW)
    return get_object_or_404(Team.objects.select_related("live_release"), pk=pk)


def page(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    return render(request, f"admin/studio/{name}.html", admin.site.each_context(request) | context)


def posted_share(request: HttpRequest) -> int:
    """Zero, which no canary takes, for what is no whole number."""
    typed = request.POST.get("share", "").strip().rstrip("%％")[:9]
    return int(typed) if typed.isdecimal() else 0
