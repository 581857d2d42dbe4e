from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie

from support.approvals.authority import DECIDE
from support.conversations.notices import notify_staff
from support.conversations.pausing import set_agents_paused
from support.core.sessions import StaffRequest
from support.desk.presence import OPERATE, note_presence
from support.tickets import actions as tickets
from support.tickets.models import Ticket

from .acting import action, number
from .screens import screen_at

CLOSE_TICKETS = "tickets.close_ticket"


@login_required
def home(request: StaffRequest) -> HttpResponse:
    if request.user.has_perm(OPERATE):
        return redirect("console:inbox", "open")
    if request.user.has_perm(DECIDE):
        return redirect("console:approvals", "waiting")
    if request.user.is_staff:
        return redirect("admin:index")
    raise PermissionDenied


@never_cache
@ensure_csrf_cookie
@login_required
def show(request: StaffRequest, **_: Any) -> HttpResponse:
    assert request.resolver_match
    screen = screen_at(request.resolver_match, request.GET, request.user)
    if first_url := screen.context.get("first_url"):
        return redirect(first_url)
    return render(request, screen.template, screen.context)


@action((OPERATE, DECIDE))
def set_away(request: StaffRequest) -> None:
    note_presence(request.user, is_away=request.POST.get("away") == "yes")
    notify_staff()


@action("desk.pause_agents")
def pause_agents(request: StaffRequest) -> None:
    set_agents_paused(request.POST.get("paused") != "no", by=request.user)


@action(CLOSE_TICKETS, Ticket)
def close_ticket(request: StaffRequest, ticket: Ticket) -> None:
    note, seen = request.POST.get("note", ""), number(request, "seen_through")
    tickets.close_ticket(ticket, note, by=request.user, seen_through=seen)


@action(CLOSE_TICKETS, Ticket)
def reopen_ticket(request: StaffRequest, ticket: Ticket) -> None:
    tickets.reopen_ticket(ticket, by=request.user)
