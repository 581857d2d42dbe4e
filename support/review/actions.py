from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Value
from django.db.models.functions import Greatest, Least
from django.utils import timezone

from support.accounts.actions import audit

from .models import Summary
from .summaries import summarize


def current_summary(conversation_id: UUID) -> Summary | None:
    """As of now, without waiting for the sweeper. None for a conversation with no line."""
    summaries = Summary.objects.select_related("reviewed_by").filter(pk=conversation_id)
    if summary := summaries.filter(last_seq=F("conversation__last_seq")).first():
        return summary
    summarize([conversation_id])
    return summaries.first()


def mark_reviewed(conversation_id: UUID, *, by: User, seen_through: int | None = None) -> None:
    """It leaves the queue until something suspect follows `seen_through`, by default its last line."""
    if summary := current_summary(conversation_id):
        seen = F("last_seq") if seen_through is None else Least("last_seq", Value(seen_through))
        through = Greatest("reviewed_through", seen)
        _record(summary, "conversation.reviewed", by, reviewed_through=through, reviewed_by=by)


def mark_unreviewed(conversation_id: UUID, *, by: User) -> None:
    if summary := current_summary(conversation_id):
        _record(summary, "conversation.unreviewed", by, reviewed_through=0, reviewed_by=None)


@transaction.atomic
def _record(summary: Summary, action: str, actor: User, **review: object) -> None:
    at = timezone.now() if review["reviewed_by"] else None
    Summary.objects.filter(pk=summary.pk).update(reviewed_at=at, **review)
    audit(action, summary.conversation, actor=actor)
