"""The inbox's middle and right panes: one conversation, and its customer."""

from functools import partial
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Left
from django.shortcuts import get_object_or_404

from agents_app.runtime.context import current_values
from agents_app.runtime.values import Kind
from agents_app.spec.context import HANDOFF_COUNT, as_text
from support.conversations.models import Conversation, Event, Owner, Priority
from support.desk.models import CannedReply
from support.identity.claims import orders_within_reach
from support.refunds.models import Refund

from ..briefing import briefing_of
from ..viewing import other_viewers
from .frame import SEE_TICKETS, thread

PANES = ("header", "briefing", "identity", "customer")
LISTED = 8
CANNED_OFFERED = 500


def open_conversation(pk: UUID, user: User) -> dict[str, Any]:
    conversation = get_object_or_404(Conversation.objects.select_related("customer", "operator"), pk=pk)
    spec, orders = conversation.spec(), orders_within_reach(conversation.customer_id, pk)
    values = current_values(spec, conversation.context)
    return thread(conversation) | {
        "is_mine": conversation.operator_id == user.pk,
        "team_name": spec.name,
        "agent_name": spec.agent(conversation.agent).name,
        "viewers": other_viewers(conversation, user),
        "briefing": None if conversation.owner == Owner.AGENT else briefing_of(conversation),
        "priorities": Priority.choices,
        "context_fields": [
            (name.replace("_", " "), as_text(value))
            for name, value in values.items()
            if name != HANDOFF_COUNT
        ],
        "orders": list(orders.order_by("-placed_at")[:LISTED]),
        "refunds": Refund.objects.filter(order__in=orders)
        .select_related("order")
        .order_by("-created_at")[:LISTED],
        "tickets": conversation.tickets.order_by("is_done", "-pk")[:LISTED]
        if user.has_perm(SEE_TICKETS)
        else (),
        "others": _other_conversations(conversation),
        # Only the whole page calls it.
        "canned": partial(_canned_replies, conversation, user),
    }


def _other_conversations(conversation: Conversation) -> Any:
    written = Event.objects.filter(conversation=OuterRef("pk"), kind=Kind.CUSTOMER)
    others = conversation.customer.conversations.filter(last_seq__gt=0).exclude(pk=conversation.pk)
    return others.annotate(opening=Subquery(written.values(start=Left("text", 90))[:1])).order_by(
        "-created_at"
    )[:LISTED]


def _canned_replies(conversation: Conversation, user: User) -> list[tuple[str, str]]:
    names = {"customer": conversation.customer.name, "operator": user.first_name}
    replies = CannedReply.objects.all()[:CANNED_OFFERED]
    return [(reply.shortcut, reply.filled(conversation.language, **names)) for reply in replies]
