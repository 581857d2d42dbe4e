"""What the screens share: the navigation, a list with tabs, and a conversation's thread."""

from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any
from uuid import UUID

from django.contrib.auth.context_processors import PermWrapper
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q, QuerySet
from django.template.loader import render_to_string

from agents_app.runtime.values import Kind
from support.approvals.authority import DECIDE
from support.conversations.models import Conversation, Owner
from support.refunds.models import MANUAL, Refund, Status
from support.tickets.models import Ticket

LIST_ROWS = 50
THREAD_EVENTS = 200
OPERATE = "conversations.operate_conversation"
SEE_TICKETS = "tickets.view_ticket"

QUEUED = Q(is_resolved=False, owner=Owner.QUEUE)
REFUND_WORK = {
    "waiting": Q(status=Status.FLAGGED),
    "to-pay": Q(status=Status.PAYING, gateway=MANUAL),
    "failed": Q(needs_follow_up=True),
}


@dataclass(frozen=True)
class Screen:
    template: str
    panes: tuple[str, ...]
    context: dict[str, Any]
    conversation_id: UUID | None

    def render_panes(self) -> dict[str, str]:
        return {pane: render_to_string(f"console/panes/{pane}.html", self.context) for pane in self.panes}


def require(user: User, permission: str) -> None:
    if not user.has_perm(permission):
        raise PermissionDenied


def frame(user: User, section: str, pk: UUID | int | None) -> dict[str, Any]:
    """The navigation. A screen's tabs reuse its counts."""
    context = {"user": user, "perms": PermWrapper(user), "section": section, "selected": pk}
    if user.has_perm(OPERATE):
        context["queued"] = Conversation.objects.filter(QUEUED).count()
    if user.has_perm(DECIDE):
        counts = Refund.objects.filter(reduce(or_, REFUND_WORK.values())).aggregate(
            **{name: Count("pk", filter=condition) for name, condition in REFUND_WORK.items()}
        )
        context |= {"refund_counts": counts, "undecided": sum(counts.values())}
    if user.has_perm(SEE_TICKETS):
        context["open_tickets"] = Ticket.objects.filter(is_done=False).count()
    return context


def listing(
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


def thread(conversation: Conversation) -> dict[str, Any]:
    start = max(0, conversation.last_seq - THREAD_EVENTS)
    events = conversation.events.filter(seq__gt=start).exclude(kind__in=[Kind.TURN_END, Kind.REVISION])
    return {"conversation": conversation, "events": list(events), "has_earlier": start > 0}
