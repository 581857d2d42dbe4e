"""E-mail staff about new work when none of them is online. It holds none of a customer's words."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import ngettext

from support.approvals.authority import DECIDE
from support.approvals.models import Approval
from support.conversations.models import QUEUED, Conversation
from support.core.database import on_database_thread
from support.core.mail import letter, was_sent
from support.desk.presence import OPERATE, in_language_of, online

from .models import StaffAlert

GRACE = timedelta(seconds=30)
"""Work that is dealt with this quickly needs no e-mail."""
AT_MOST_EVERY = timedelta(minutes=15)


@dataclass(frozen=True)
class Work:
    permission: str
    waiting: QuerySet[Any]
    arrived_at: str
    screen: str
    subject: Callable[[int], str]


WORK = {
    "queue": Work(
        OPERATE,
        Conversation.objects.filter(QUEUED),
        "owner_since",
        "console:inbox",
        lambda count: ngettext(
            "%(count)s customer is waiting for a person",
            "%(count)s customers are waiting for a person",
            count,
        ),
    ),
    "approvals": Work(
        DECIDE,
        Approval.objects.filter(status=Approval.Status.WAITING),
        "created_at",
        "console:approvals",
        lambda count: ngettext(
            "%(count)s request needs a decision", "%(count)s requests need a decision", count
        ),
    ),
}


def is_due(kind: str) -> bool:
    work, now, alert = WORK[kind], timezone.now(), StaffAlert.objects.filter(kind=kind).first()
    if alert and alert.not_before > now:
        return False
    new = work.waiting.filter(**{f"{work.arrived_at}__lte": now - GRACE})
    if alert and alert.covers_through:
        new = new.filter(**{f"{work.arrived_at}__gt": alert.covers_through})
    return new.exists() and not online(work.permission).exists()


def send_alert(kind: str) -> None:
    through, messages = on_database_thread(_claim, kind).result()
    if sum(map(was_sent, messages)):
        on_database_thread(StaffAlert.objects.filter(kind=kind).update, covers_through=through).result()


@transaction.atomic
def _claim(kind: str) -> tuple[datetime, list[EmailMessage]]:
    work, now = WORK[kind], timezone.now()
    alert, _ = StaffAlert.objects.select_for_update().get_or_create({"not_before": now}, kind=kind)
    if not is_due(kind):
        return now, []
    alert.not_before = now + AT_MOST_EVERY
    alert.save()
    count = work.waiting.count()
    staff = User.objects.with_perm(work.permission).exclude(email="").select_related("presence")
    return now, [_message(user, work, count) for user in staff]


def _message(user: User, work: Work, count: int) -> EmailMessage:
    link = settings.PUBLIC_URL and settings.PUBLIC_URL + reverse(work.screen, args=["waiting"])
    with in_language_of(user):
        return letter(user.email, work.subject(count) % {"count": count}, "nobody_online", link=link)
