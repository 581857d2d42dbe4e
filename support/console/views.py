from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from support.approvals.actions import Decision, decide
from support.approvals.models import Approval
from support.conversations import actions
from support.conversations.models import Conversation
from support.core.errors import Refused
from support.refunds import payout
from support.refunds.models import Refund
from support.tickets import actions as tickets
from support.tickets.models import Ticket

from .screens import CLOSE_TICKETS, DECIDE, OPERATE, SCREENS


class StaffRequest(HttpRequest):
    user: User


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
    return render(request, screen.template, screen.context)


def _action(permission: str, rows: Any) -> Callable[[Callable[[StaffRequest, Any], None]], Any]:
    """Make a view of a function that acts on one of `rows`. The socket redraws whatever it changes."""

    def decorate(act: Callable[[StaffRequest, Any], None]) -> Any:
        @require_POST
        @wraps(act)
        def view(request: StaffRequest, pk: UUID | int) -> HttpResponse:
            if not request.user.has_perm(permission):
                raise PermissionDenied
            try:
                act(request, get_object_or_404(rows, pk=pk))
            except Refused as refusal:  # Still a 200: htmx does not swap in a 4xx.
                return render(request, "console/_flash.html", {"problem": str(refusal)})
            return trigger_client_event(render(request, "console/_flash.html"), "done")

        return view

    return decorate


def _number(request: HttpRequest, name: str) -> int:
    value = request.POST.get(name, "")
    return int(value[:12]) if value.isdecimal() else 0


@_action(OPERATE, Conversation)
def take_over(request: StaffRequest, conversation: Conversation) -> None:
    actions.take_over(conversation.pk, operator=request.user, from_operator=_number(request, "from_operator"))


@_action(OPERATE, Conversation)
def reply(request: StaffRequest, conversation: Conversation) -> None:
    text, seen = request.POST.get("text", ""), _number(request, "seen_through")
    actions.post_operator_message(conversation.pk, text, operator=request.user, seen_through=seen)


@_action(OPERATE, Conversation)
def hand_back(request: StaffRequest, conversation: Conversation) -> None:
    actions.hand_back(conversation.pk, operator=request.user)


@_action(OPERATE, Conversation)
def resolve(request: StaffRequest, conversation: Conversation) -> None:
    actions.resolve(conversation.pk, operator=request.user, seen_through=_number(request, "seen_through"))


@_action(DECIDE, Approval)
def approve(request: StaffRequest, approval: Approval) -> None:
    form = request.POST
    decision = Decision(True, form.get("amount", ""), form.get("expected_amount"), form.get("note", ""))
    decide(approval, decision, by=request.user)


@_action(DECIDE, Approval)
def reject(request: StaffRequest, approval: Approval) -> None:
    decide(approval, Decision(False, note=request.POST.get("note", "")), by=request.user)


_PAID_BY_HAND = Refund.objects.filter(gateway="manual")


@_action("refunds.record_payout", _PAID_BY_HAND)
def record_payout(request: StaffRequest, refund: Refund) -> None:
    payout.record_payout(refund, request.POST.get("reference", ""), by=request.user)


@_action("refunds.record_payout", _PAID_BY_HAND)
def fail_payout(request: StaffRequest, refund: Refund) -> None:
    payout.fail_payout(refund, "finance reported that it did not go out.", by=request.user)


@_action(CLOSE_TICKETS, Ticket)
def close_ticket(request: StaffRequest, ticket: Ticket) -> None:
    note, seen = request.POST.get("note", ""), _number(request, "seen_through")
    tickets.close_ticket(ticket, note, by=request.user, seen_through=seen)


@_action(CLOSE_TICKETS, Ticket)
def reopen_ticket(request: StaffRequest, ticket: Ticket) -> None:
    tickets.reopen_ticket(ticket, by=request.user)
