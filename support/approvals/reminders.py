"""One e-mail to each approver about all that has waited too long. It holds none of a customer's words."""

from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.db import transaction
from django.utils import timezone
from django.utils.translation import ngettext

from support.core.database import on_database_thread
from support.core.mail import letter, was_sent
from support.desk.presence import in_language_of

from .authority import DECIDE, objection
from .handlers import HANDLERS, Stakes
from .models import Approval

REPEAT = timedelta(days=1)
RETRY = timedelta(minutes=10)
GATHER = timedelta(minutes=30)
"""Those due this soon go in the same e-mail, or a busy queue would send one a minute."""
LISTED = 50


def send_reminders() -> None:
    ids, messages = on_database_thread(_claim).result()
    if not messages or sum(map(was_sent, messages)):
        reminded = Approval.objects.filter(pk__in=ids)
        on_database_thread(reminded.update, remind_at=timezone.now() + REPEAT).result()


@transaction.atomic
def _claim() -> tuple[list[int], list[EmailMessage]]:
    now = timezone.now()
    soon = Approval.objects.filter(status=Approval.Status.WAITING, remind_at__lte=now + GATHER)
    due = list(soon.select_for_update(skip_locked=True, no_key=True).order_by("created_at")[:1000])
    if all(approval.remind_at > now for approval in due):
        return [], []
    ids = [approval.pk for approval in due]
    Approval.objects.filter(pk__in=ids).update(remind_at=now + RETRY)
    approvers = (
        User.objects.with_perm(DECIDE)
        .exclude(email="")
        .select_related("presence")
        .prefetch_related("approver_limits")
    )
    inboxes: dict[User, list[Approval]] = {user: [] for user in approvers}
    for approval in due:
        # If it is beyond them all, they must all hear of it.
        for user in [user for user in inboxes if _can_move(approval, user)] or inboxes:
            inboxes[user].append(approval)
    return ids, [_message(user, approvals) for user, approvals in inboxes.items() if approvals]


def _can_move(approval: Approval, user: User) -> bool:
    return approval.first_approver_id != user.pk and not objection(approval, approval.amount, Stakes(), user)


def _message(user: User, approvals: Sequence[Approval]) -> EmailMessage:
    with in_language_of(user):
        subject = ngettext(
            "%(count)s request is waiting for your approval",
            "%(count)s requests are waiting for your approval",
            len(approvals),
        ) % {"count": len(approvals)}
        listed = [(HANDLERS[approval.kind].describe(approval), approval) for approval in approvals[:LISTED]]
        return letter(
            user.email,
            subject,
            "reminder",
            listed=listed,
            more=len(approvals[LISTED:]),
            site=settings.PUBLIC_URL,
        )
