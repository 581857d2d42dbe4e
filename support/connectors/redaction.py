from typing import Any

from django.db.models import QuerySet

from agents_app.runtime.tools import REPLY
from agents_app.runtime.values import Kind
from support.approvals.actions import withdraw
from support.conversations.models import Event
from support.conversations.revisions import ERASED

from .ledger import announce, move
from .models import Change, Status


def erase_changes(changes: QuerySet[Change]) -> None:
    changes.update(arguments={}, request={}, result={})


def erase_arguments(event: Event, **_: Any) -> None:
    """Arguments may repeat a message that has been redacted. What has not been sent then never can be."""
    conversation = event.conversation
    later = conversation.changes.filter(created_at__gte=event.at)
    quoting = {str(change.pk): change for change in later}
    erase_changes(later)
    for line in conversation.events.filter(kind=Kind.CHANGE, seq__gt=event.seq):
        if change := quoting.get(line.data["change"]):
            for language in ("en", "zh"):
                line.text = line.text.replace(change.title_in(language), ERASED)
            line.save(update_fields=["text"])
    _erase_replies(event)
    for change in later.all():
        if change.status == Status.WAITING and change.approval_id:
            withdraw(conversation, change.approval_id)
        elif change.status in (*Change.UNDER_WAY, Status.HELD) and not change.may_have_acted:
            move(change, Status.WITHDRAWN)
            announce(conversation, change)


def _erase_replies(event: Event) -> None:
    """A shop may repeat what it was sent."""
    for call in event.conversation.events.filter(kind=Kind.TOOL, seq__gt=event.seq):
        if keys := call.data["result"].keys() & {REPLY, "changes"}:
            call.data["result"] |= dict.fromkeys(keys, ERASED)
            call.save(update_fields=["data"])
