"""Turn what conversations owe into deliveries.

A conversation owes its lines after `announced_through`. So whatever commits a line has recorded the debt,
without a query, and this pays it in one transaction of its own.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet

from support.approvals.models import Approval
from support.conversations.models import UNANNOUNCED, Conversation, Event

from .models import AnnouncedApproval, Delivery, Endpoint
from .topics import Topic, topics_of

BATCH = 50

News = tuple[Topic, datetime, dict[str, int]]
"""What happened, when, and the delivery's field that points at it."""


def owing(endpoints: Sequence[Endpoint]) -> QuerySet[Conversation]:
    """What is older than every endpoint is owed to none, so an install with none never writes here."""
    return Conversation.objects.filter(UNANNOUNCED, updated_at__gte=_oldest(endpoints))


def _oldest(endpoints: Sequence[Endpoint]) -> datetime:
    return min(endpoint.created_at for endpoint in endpoints)


@transaction.atomic
def announce_some() -> tuple[set[int], bool]:
    """Return the endpoints that got deliveries, and whether more may be owed."""
    if not (endpoints := list(Endpoint.objects.all())):
        return set(), False
    # One that is locked is about to change, and will be looked at again.
    free = owing(endpoints).select_for_update(skip_locked=True, no_key=True).order_by("updated_at")
    if not (ids := list(free.values_list("pk", flat=True)[:BATCH])):
        return set(), False
    deliveries = Delivery.objects.bulk_create(
        Delivery(endpoint=endpoint, topic=topic, **subject)
        for topic, at, subject in [*_lines(ids, _oldest(endpoints)), *_approvals(ids)]
        for endpoint in endpoints
        if topic in endpoint.events and at >= endpoint.created_at
    )
    Conversation.objects.filter(pk__in=ids).update(announced_through=F("last_seq"))
    return {delivery.endpoint_id for delivery in deliveries}, len(ids) == BATCH


def _lines(ids: list[UUID], since: datetime) -> Iterator[News]:
    events = Event.objects.filter(conversation__in=ids, seq__gt=F("conversation__announced_through"))
    for event in events.filter(at__gte=since).order_by("pk"):
        for topic in topics_of(event):
            yield topic, event.at, {"event_id": event.pk}


def _approvals(ids: list[UUID]) -> Iterator[News]:
    """An approval changes only under its conversation's lock, and a line always follows."""
    approvals = Approval.objects.filter(conversation__in=ids).exclude(announced__is_closed=True)
    marks = []
    for pk, created_at, closed_at, mark in approvals.values_list(
        "pk", "created_at", "decided_at", "announced"
    ):
        if mark is None:
            yield Topic.REQUESTED, created_at, {"approval_id": pk}
        if closed_at:
            yield Topic.CLOSED, closed_at, {"approval_id": pk}
        if mark is None or closed_at:
            marks.append(AnnouncedApproval(approval_id=pk, is_closed=bool(closed_at)))
    AnnouncedApproval.objects.bulk_create(
        marks, update_conflicts=True, unique_fields=["approval"], update_fields=["is_closed"]
    )
