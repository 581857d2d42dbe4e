from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie

from support.approvals.authority import DECIDE
from support.conversations import actions, ownership
from support.conversations.models import Conversation
from support.core.sessions import StaffRequest
from support.tickets import actions as tickets
from support.tickets.models import Ticket

from .acting import action, go_to
from .screens import SCREENS
from .screens.frame import OPERATE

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
def show(request: StaffRequest, **where: Any) -> HttpResponse:
    assert request.resolver_match
    screen = SCREENS[str(request.resolver_match.url_name)](request.user, **where)
    if first_url := screen.context.get("first_url"):
        return redirect(first_url)
    return render(request, screen.template, screen.context)


def _number(request: HttpRequest, name: str) -> int:
    value = request.POST.get(name, "")
    return int(value[:12]) if value.isdecimal() else 0


@action(OPERATE, Conversation)
def take_over(request: StaffRequest, conversation: Conversation) -> HttpResponse | None:
    ownership.take_over(
        conversation.pk, operator=request.user, from_operator=_number(request, "from_operator")
    )
    return go_to("console:inbox", "mine", conversation.pk) if "and_open" in request.POST else None


@action(OPERATE, Conversation)
def reply(request: StaffRequest, conversation: Conversation) -> None:
    text, seen = request.POST.get("text", ""), _number(request, "seen_through")
    actions.post_operator_message(conversation.pk, text, operator=request.user, seen_through=seen)


@action(OPERATE, Conversation)
def hand_back(request: StaffRequest, conversation: Conversation) -> None:
    ownership.hand_back(conversation.pk, operator=request.user)


@action(OPERATE, Conversation)
def resolve(request: StaffRequest, conversation: Conversation) -> None:
    ownership.resolve(conversation.pk, operator=request.user, seen_through=_number(request, "seen_through"))


@action(CLOSE_TICKETS, Ticket)
def close_ticket(request: StaffRequest, ticket: Ticket) -> None:
    note, seen = request.POST.get("note", ""), _number(request, "seen_through")
    tickets.close_ticket(ticket, note, by=request.user, seen_through=seen)


@action(CLOSE_TICKETS, Ticket)
def reopen_ticket(request: StaffRequest, ticket: Ticket) -> None:
    tickets.reopen_ticket(ticket, by=request.user)
