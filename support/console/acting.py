"""Make views of functions that act. The socket redraws whatever they change."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseLocation, trigger_client_event

from agents_app.definitions.rewording import reworded
from support.core.errors import Refused
from support.core.sessions import StaffRequest


def action(
    permission: str | tuple[str, ...], rows: Any = None
) -> Callable[[Callable[..., HttpResponse | None]], Any]:
    """Of several permissions, any will do. With `rows`, the function is given the one that the URL names."""
    permissions = (permission,) if isinstance(permission, str) else permission

    def decorate(act: Callable[..., HttpResponse | None]) -> Any:
        @require_POST
        @wraps(act)
        def view(request: StaffRequest, **where: Any) -> HttpResponse:
            if not any(map(request.user.has_perm, permissions)):
                raise PermissionDenied
            try:
                response = act(request) if rows is None else act(request, get_object_or_404(rows, **where))
            except Refused as refusal:
                return flash(request, problem=str(refusal))
            return response or trigger_client_event(flash(request), "done")

        return view

    return decorate


def flash(request: HttpRequest, problem: str = "", **context: Any) -> HttpResponse:
    """Always a 200: htmx does not swap in a 4xx."""
    # Actions that the API or an agent's tool shares refuse in English.
    return render(request, "console/_flash.html", context | {"problem": reworded(problem)})


def number(request: HttpRequest, name: str, default: int = 0) -> int:
    value = request.POST.get(name, "")
    return int(value[:12]) if value.isdecimal() else default


def go_to(name: str, *arguments: Any) -> HttpResponse:
    return HttpResponseLocation(reverse(name, args=arguments), target="body", swap="innerHTML")
