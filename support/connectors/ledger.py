"""Every move of a change, with its audit row and what the customer is told."""

from functools import partial
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from agents_app.runtime.values import Entry, Kind
from support.accounts.actions import audit, display_name
from support.conversations.log import append_events
from support.conversations.models import Conversation
from support.conversations.notices import notify_staff
from support.conversations.text import speaking
from support.core.background import wake

from .models import Change, Status

_WORDING: dict[str, str] = {
    Status.WAITING: gettext_noop("Your request “%(title)s” is waiting for approval."),
    Status.HELD: gettext_noop("Your request “%(title)s” is delayed. Our team will look into it."),
    Status.UNKNOWN: gettext_noop(
        "We cannot tell yet whether your request “%(title)s” went through. Our team will check."
    ),
    Status.DONE: gettext_noop("Your request “%(title)s” has been carried out."),
    Status.FAILED: gettext_noop("Your request “%(title)s” could not be carried out."),
    Status.REJECTED: gettext_noop("Your request “%(title)s” was not approved."),
    Status.EXPIRED: gettext_noop(
        "Sorry, we did not get to your request “%(title)s” in time, and it has expired. Please ask again."
    ),
    Status.WITHDRAWN: gettext_noop("Your request “%(title)s” is withdrawn."),
    Status.APPROVED: gettext_noop("Your request “%(title)s” is approved."),
}


def move(change: Change, status: Status, *, by: User | None = None, **fields: Any) -> None:
    """The caller has locked the conversation, and has read the change since."""
    due_at = timezone.now() if status == Status.APPROVED else None
    for name, value in ({"status": status, "moved_at": timezone.now(), "due_at": due_at} | fields).items():
        setattr(change, name, value)
    change.save()
    audit(f"change.{status}", change, actor=by, tool=change.tool)
    transaction.on_commit(notify_staff)
    if status == Status.APPROVED:
        transaction.on_commit(partial(wake_change, change.pk))


def announce(conversation: Conversation, change: Change, by: User | None = None) -> None:
    """Tell the customer, and so the agents, where it stands: in the record's words and not a model's."""
    with speaking(conversation.language):
        text = gettext(_WORDING[change.status]) % {"title": change.title_in(conversation.language)}
    data = {"change": str(change.pk), "status": change.status, "tool": change.tool}
    append_events(conversation, [Entry(Kind.CHANGE, text, display_name(by) if by else "", data)])


def wake_change(change_id: UUID) -> None:
    wake("support.connectors.tasks.send", change_id)
