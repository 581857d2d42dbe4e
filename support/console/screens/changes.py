"""The changes in the approval queue, beside its refunds."""

from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from support.connectors.decisions import sender_of
from support.connectors.models import Change, Status
from support.connectors.templates import as_string
from support.core.errors import Refused

from .frame import CHANGE_WORK, thread

EARLIER_CHANGES = 10
_LISTED = CHANGE_WORK | {"done": ~Q(status=Status.WAITING)}


def changes_in(tab: str) -> QuerySet[Change]:
    changes = Change.objects.select_related("conversation__customer").defer("request", "result")
    return changes.filter(_LISTED[tab]) if tab in _LISTED else changes.none()


def change_pane(pk: UUID) -> dict[str, Any] | None:
    people = ("conversation__customer", "approval__decided_by", "settled_by")
    if (change := Change.objects.select_related(*people).filter(pk=pk).first()) is None:
        return None
    others = Change.objects.filter(conversation__customer=change.conversation.customer_id).exclude(pk=pk)
    return thread(change.conversation) | {
        "change": change,
        "approval": change.approval,
        "arguments": [(name, as_string(value)) for name, value in sorted(change.arguments.items())],
        "objection": _obstacle(change),
        "earlier": others.defer("request", "result").order_by("-created_at")[:EARLIER_CHANGES],
    }


def _obstacle(change: Change) -> str:
    try:
        if change.status in (Status.WAITING, *Change.NEEDS_A_PERSON):
            sender_of(change)
    except Refused as refusal:
        return str(refusal)
    return ""
