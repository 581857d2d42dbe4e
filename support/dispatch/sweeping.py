from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from agents_app.runtime.values import Kind
from support.conversations.models import QUEUED, Conversation, Event
from support.core.background import wake
from support.desk.models import DeskSettings

from . import alerts, lapses
from .assignment import least_busy

BATCH = 20
"""A backlog is worked off at this many a sweep, so that live chats do not wait behind it."""
_TASKS = "support.dispatch.tasks"


def wake_due_dispatch() -> None:
    desk = DeskSettings.current()
    _wake_each("requeue", lapses.abandoned(desk))
    _wake_each("resolve_idle", lapses.idle(desk).order_by("updated_at"))
    if desk.assigns and Conversation.objects.filter(QUEUED).exists() and least_busy(desk):
        wake(f"{_TASKS}.assign", "")
    if settings.DEFAULT_FROM_EMAIL:
        _wake_each("mail_customer", Conversation.objects.filter(mail_due_at__lte=timezone.now()))
        for kind in filter(alerts.is_due, alerts.WORK):
            wake(f"{_TASKS}.mail_staff", kind)


def wake_assignment(events: list[Event], **_: Any) -> None:
    if any(event.kind == Kind.ESCALATION for event in events):
        wake(f"{_TASKS}.assign", "")


def _wake_each(task: str, conversations: QuerySet[Conversation]) -> None:
    for pk in conversations.values_list("pk", flat=True)[:BATCH]:
        wake(f"{_TASKS}.{task}", pk)
