"""What the screens share: the bar at the top, a list with tabs, and a conversation's thread."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any
from uuid import UUID

from django.contrib.auth.context_processors import PermWrapper
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Max, Q, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from agents_app.runtime.values import Kind
from support.approvals.authority import DECIDE
from support.connectors.models import Change
from support.connectors.models import Status as ChangeStatus
from support.conversations.models import OPEN, QUEUED, Conversation, Event, Owner
from support.desk.models import DeskSettings, Presence
from support.desk.presence import OPERATE
from support.refunds.models import MANUAL, Refund, Status
from support.tickets.models import Ticket

LIST_ROWS = 50
THREAD_EVENTS = 200
SEE_TICKETS = "tickets.view_ticket"
FRAME_PANES = ("nav", "presence", "paused")

REFUND_WORK = {
    "waiting": Q(status=Status.FLAGGED),
    "to-pay": Q(status=Status.PAYING, gateway=MANUAL),
    "failed": Q(needs_follow_up=True),
}
CHANGE_WORK = {"waiting": Q(status=ChangeStatus.WAITING), "failed": Q(status__in=Change.NEEDS_A_PERSON)}


@dataclass(frozen=True)
class Screen:
    template: str
    panes: tuple[str, ...]
    """Those that are its own. The socket also keeps the frame's up to date, and the thread."""
    context: dict[str, Any]

    @property
    def conversation(self) -> Conversation | None:
        return self.context.get("conversation")

    def render(self, pane: str, **more: Any) -> str:
        return render_to_string(f"console/panes/{pane}.html", self.context | more)


def require(user: User, permission: str) -> None:
    if not user.has_perm(permission):
        raise PermissionDenied


def owned_by(user: User) -> Q:
    return OPEN & Q(owner=Owner.OPERATOR, operator=user)


def frame(user: User, section: str, pk: UUID | int | None) -> dict[str, Any]:
    """The bar: its counts, which a screen's tabs reuse, and when each kind of work last came in."""
    context: dict[str, Any] = {"user": user, "perms": PermWrapper(user), "section": section, "selected": pk}
    context["drawn_at"] = timezone.now()
    context |= {"desk": DeskSettings.current(), "presence": Presence.objects.filter(user=user).first()}
    if user.has_perm(OPERATE):
        context |= Conversation.objects.filter(QUEUED).aggregate(
            queued=Count("*"), queued_at=Max("owner_since")
        )
        is_owed = Q(waiting_since__isnull=False)
        context |= Conversation.objects.filter(owned_by(user)).aggregate(
            mine=Count("*"),
            owed=Count("waiting_since"),
            written_at=Max("updated_at", filter=is_owed),
            written_elsewhere_at=Max(
                "updated_at", filter=is_owed & ~Q(pk=pk if section == "inbox" else None)
            ),
        )
        context["to_answer"] = context["queued"] + context["owed"]
    if user.has_perm(DECIDE):
        refunds, changes = (
            _work_in(Refund.objects.all(), REFUND_WORK),
            _work_in(Change.objects.all(), CHANGE_WORK),
        )
        context["flagged_at"] = max(
            filter(None, (refunds.pop("latest"), changes.pop("latest"))), default=None
        )
        counts = {tab: count + changes.get(tab, 0) for tab, count in refunds.items()}
        context |= {"approval_counts": counts, "undecided": sum(counts.values())}
    if user.has_perm(SEE_TICKETS):
        context["open_tickets"] = Ticket.objects.filter(is_done=False).count()
    return context


def _work_in(rows: QuerySet[Any], work: Mapping[str, Q]) -> dict[str, Any]:
    return rows.filter(reduce(or_, work.values())).aggregate(
        latest=Max("moved_at", filter=work["waiting"]),
        **{name: Count("pk", filter=condition) for name, condition in work.items()},
    )


def listing(
    tabs: Mapping[str, tuple[Any, Q]],
    tab: str,
    counts: Mapping[str, int | str],
    rows: QuerySet[Any] | list[Any],
) -> dict[str, Any]:
    page = list(rows[: LIST_ROWS + 1])
    return {
        "tab": tab,
        "tabs": [(name, label, counts.get(name, 0)) for name, (label, _) in tabs.items()],
        "rows": page[:LIST_ROWS],
        "has_more": len(page) > LIST_ROWS,
    }


def thread(conversation: Conversation, through: int | None = None) -> dict[str, Any]:
    """Its events are read only if they are drawn."""
    through = conversation.last_seq if through is None else through
    start = max(0, through - THREAD_EVENTS)
    return {
        "conversation": conversation,
        "events": lines_of(conversation, start, through),
        "earlier_seq": start,
    }


def lines_of(conversation: Conversation, after: int, through: int) -> QuerySet[Event]:
    return conversation.events.filter(seq__gt=after, seq__lte=through).exclude(kind=Kind.TURN_END)
