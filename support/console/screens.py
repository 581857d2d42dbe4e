"""The console's screens. A page draws one whole; its socket then redraws the panes that change."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.auth.context_processors import PermWrapper
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Left
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string

from agents_app.runtime.values import Kind
from agents_app.spec.context import as_text
from support.conversations.models import Conversation, Event, Owner
from support.core.money import display_amount
from support.refunds.models import Refund, Status
from support.refunds.policy import refundable
from support.tickets.models import MOST_URGENT_FIRST, Ticket

LIST_ROWS = 50
THREAD_EVENTS = 200
OPERATE = "conversations.operate_conversation"
DECIDE = "approvals.decide_approval"
SEE_TICKETS = "tickets.view_ticket"
CLOSE_TICKETS = "tickets.close_ticket"

_REFUND_TABS = {
    "waiting": ("Waiting", Q(status=Status.FLAGGED)),
    "to-pay": ("To pay", Q(status=Status.PAYING, gateway="manual")),
    "done": ("Done", Q(status__in=[Status.PAID, Status.REJECTED, Status.FAILED])),
}
_TICKET_TABS = {"open": ("Open", Q(is_done=False)), "done": ("Done", Q(is_done=True))}


@dataclass(frozen=True)
class Screen:
    template: str
    panes: tuple[str, ...]
    context: dict[str, Any]
    conversation_id: UUID | None

    def render_panes(self) -> dict[str, str]:
        return {pane: render_to_string(f"console/panes/{pane}.html", self.context) for pane in self.panes}


def inbox(user: User, tab: str, pk: UUID | None = None) -> Screen:
    _require(user, OPERATE)
    tabs = _inbox_tabs(user)
    if tab not in tabs:
        raise Http404
    messages = Event.objects.filter(conversation=OuterRef("pk"), kind__in=Event.MESSAGE_KINDS).order_by(
        "-seq"
    )
    rows = (
        Conversation.objects.filter(tabs[tab][1])
        .select_related("customer", "operator")
        .annotate(preview=Subquery(messages.values(start=Left("text", 120))[:1]))
        .order_by("updated_at" if tab == "waiting" else "-updated_at")
    )
    context = _frame(user, "inbox", pk)
    counts = {"waiting": context["queued"], "mine": Conversation.objects.filter(tabs["mine"][1]).count()}
    context |= _listing(tabs, tab, counts, rows)
    if pk is None:
        return Screen("console/inbox.html", ("nav", "conversations"), context, None)
    conversation = get_object_or_404(Conversation.objects.select_related("customer", "operator"), pk=pk)
    context |= _thread(conversation) | {
        "orders": conversation.customer.orders.order_by("-placed_at")[:10],
        "refunds": conversation.refunds.select_related("order").order_by("-created_at")[:10],
        "context_fields": {
            name: as_text(value) for name, value in conversation.current_context().items()
        }.items(),
        "tickets": conversation.tickets.order_by("is_done", "-pk")[:10] if user.has_perm(SEE_TICKETS) else (),
    }
    return Screen("console/inbox.html", ("nav", "conversations", "header", "thread", "customer"), context, pk)


def approvals(user: User, tab: str, pk: UUID | None = None) -> Screen:
    _require(user, DECIDE)
    if tab not in _REFUND_TABS:
        raise Http404
    refunds = Refund.objects.select_related("order__customer")
    rows = refunds.filter(_REFUND_TABS[tab][1]).order_by("-created_at" if tab == "done" else "created_at")
    context = _frame(user, "approvals", pk)
    context |= _listing(_REFUND_TABS, tab, context["refund_counts"], rows)
    if pk is None:
        return Screen("console/approvals.html", ("nav", "refunds"), context, None)
    refund = get_object_or_404(
        refunds.select_related("conversation__customer", "approval__decided_by"), pk=pk
    )
    order = refund.order
    others = list(order.refunds.exclude(pk=pk).order_by("created_at"))
    context |= _thread(refund.conversation) | {
        "refund": refund,
        "order": order,
        "left": display_amount(refundable(order, others), order.currency),
        "others": others,
    }
    panes = ("nav", "refunds", "request", "order", "thread")
    return Screen("console/approvals.html", panes, context, refund.conversation_id)


def tickets(user: User, tab: str, pk: int | None = None) -> Screen:
    _require(user, SEE_TICKETS)
    if tab not in _TICKET_TABS:
        raise Http404
    everything = Ticket.objects.select_related("conversation__customer", "closed_by")
    rows = everything.filter(_TICKET_TABS[tab][1])
    rows = rows.order_by("-closed_at") if tab == "done" else rows.order_by(MOST_URGENT_FIRST, "created_at")
    context = _frame(user, "tickets", pk)
    context |= _listing(_TICKET_TABS, tab, {"open": context["open_tickets"]}, rows)
    if pk is None:
        return Screen("console/tickets.html", ("nav", "tickets"), context, None)
    context["ticket"] = ticket = get_object_or_404(everything, pk=pk)
    if not user.has_perm("conversations.view_conversation"):
        return Screen("console/tickets.html", ("nav", "tickets", "ticket"), context, None)
    context |= _thread(ticket.conversation)
    panes = ("nav", "tickets", "ticket", "thread")
    return Screen("console/tickets.html", panes, context, ticket.conversation_id)


SCREENS: dict[str, Callable[..., Screen]] = {"inbox": inbox, "approvals": approvals, "tickets": tickets}


def _require(user: User, permission: str) -> None:
    if not user.has_perm(permission):
        raise PermissionDenied


def _inbox_tabs(user: User) -> dict[str, tuple[str, Q]]:
    return {
        "waiting": ("Waiting", Q(is_resolved=False, owner=Owner.QUEUE)),
        "mine": ("Mine", Q(is_resolved=False, owner=Owner.OPERATOR, operator=user)),
        "open": ("All open", Q(is_resolved=False, last_seq__gt=0)),
        "resolved": ("Resolved", Q(is_resolved=True)),
    }


def _frame(user: User, section: str, pk: UUID | int | None) -> dict[str, Any]:
    """The navigation. A screen's tabs reuse its counts."""
    context = {"user": user, "perms": PermWrapper(user), "section": section, "selected": pk}
    if user.has_perm(OPERATE):
        context["queued"] = Conversation.objects.filter(_inbox_tabs(user)["waiting"][1]).count()
    if user.has_perm(DECIDE):
        work = {name: _REFUND_TABS[name][1] for name in ("waiting", "to-pay")}
        counts = Refund.objects.filter(work["waiting"] | work["to-pay"]).aggregate(
            **{name: Count("pk", filter=condition) for name, condition in work.items()}
        )
        context |= {"refund_counts": counts, "undecided": sum(counts.values())}
    if user.has_perm(SEE_TICKETS):
        context["open_tickets"] = Ticket.objects.filter(_TICKET_TABS["open"][1]).count()
    return context


def _listing(
    tabs: dict[str, tuple[str, Q]], tab: str, counts: dict[str, int], rows: QuerySet[Any]
) -> dict[str, Any]:
    """Only tabs that hold work are counted: the others grow without end."""
    page = list(rows[: LIST_ROWS + 1])
    return {
        "tab": tab,
        "tabs": [(name, label, counts.get(name, 0)) for name, (label, _) in tabs.items()],
        "rows": page[:LIST_ROWS],
        "has_more": len(page) > LIST_ROWS,
    }


def _thread(conversation: Conversation) -> dict[str, Any]:
    start = max(0, conversation.last_seq - THREAD_EVENTS)
    events = conversation.events.filter(seq__gt=start).exclude(kind__in=[Kind.TURN_END, Kind.REVISION])
    return {"conversation": conversation, "events": list(events), "has_earlier": start > 0}
