"""What the pages of this package share."""

from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.http import HttpRequest
from django.urls import reverse

from support.accounts.access import require

PAGE_EVENTS = 200
REVIEW = "review.review_conversation"
QUEUE_FILTER = "review_queue_filter"
"""A key of the session."""


def reader(request: HttpRequest, *more_permissions: str) -> User:
    return require(request, "conversations.view_conversation", *more_permissions)


def transcript_url(pk: UUID, seq: int = 0) -> str:
    url = reverse("admin:conversations_conversation_change", args=[pk])
    return f"{url}?page={(seq - 1) // PAGE_EVENTS + 1}#e{seq}" if seq else url


def seen_through(request: HttpRequest) -> int:
    seen = request.POST.get("seen_through", "")
    if not (seen.isdecimal() and len(seen) < 10):
        raise BadRequest
    return int(seen)
