from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import OuterRef, Q, Subquery
from django.db.models.functions import Left
from django.http import Http404
from django.shortcuts import get_object_or_404

from agents_app.spec.context import as_text
from support.conversations.models import Conversation, Event, Owner
from support.identity.claims import orders_within_reach

from .frame import OPERATE, QUEUED, SEE_TICKETS, Screen, frame, listing, require, thread


def inbox(user: User, tab: str, pk: UUID | None = None) -> Screen:
    require(user, OPERATE)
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
    context = frame(user, "inbox", pk)
    counts = {"waiting": context["queued"], "mine": Conversation.objects.filter(tabs["mine"][1]).count()}
    context |= listing(tabs, tab, counts, rows)
    if pk is None:
        return Screen("console/inbox.html", ("nav", "conversations"), context, None)
    conversation = get_object_or_404(Conversation.objects.select_related("customer", "operator"), pk=pk)
    context |= thread(conversation) | {
        "orders": orders_within_reach(conversation.customer_id, pk).order_by("-placed_at")[:10],
        "refunds": conversation.refunds.select_related("order").order_by("-created_at")[:10],
        "context_fields": {
            name: as_text(value) for name, value in conversation.current_context().items()
        }.items(),
        "tickets": conversation.tickets.order_by("is_done", "-pk")[:10] if user.has_perm(SEE_TICKETS) else (),
    }
    return Screen("console/inbox.html", ("nav", "conversations", "header", "thread", "customer"), context, pk)


def _inbox_tabs(user: User) -> dict[str, tuple[str, Q]]:
    return {
        "waiting": ("Waiting", QUEUED),
        "mine": ("Mine", Q(is_resolved=False, owner=Owner.OPERATOR, operator=user)),
        "open": ("All open", Q(is_resolved=False, last_seq__gt=0)),
        "resolved": ("Resolved", Q(is_resolved=True)),
    }
