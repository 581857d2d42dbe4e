"""An agent asks for a change. That writes a row, and never sends."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid5

from django.utils import timezone
from django.utils.translation import gettext_noop

from agents_app.runtime.tools import CHANGE
from agents_app.runtime.values import Kind
from support.approvals.models import Approval
from support.conversations.models import Conversation
from support.core.errors import Refused

from .base import Connector, caller_for
from .ledger import announce, move
from .models import Change, Status

KIND = "change"
MAX_UNFINISHED = 20
FRESH_FOR = timedelta(minutes=5)
_MEANINGS: dict[str, str] = {
    Status.WAITING: "Not done yet: it waits for approval. The desk tells the customer the outcome.",
    Status.APPROVED: "Not done yet: it is about to be sent. The desk tells the customer the outcome.",
    Status.SENDING: "Not done yet: it is being sent.",
    Status.HELD: "Not done yet: it could not be sent, and staff are looking into it.",
    Status.UNKNOWN: "It may or may not have been done. Staff are checking. Do not request it again.",
}


@dataclass(frozen=True)
class Patience:
    remind_at: datetime
    expires_at: datetime


def request_change(
    conversation: Conversation,
    tool: Connector,
    arguments: dict[str, Any],
    request_seq: int,
    patience: Patience,
) -> tuple[Change, bool]:
    """Under the conversation's lock. Also says whether the row is new."""
    request = tool.prepare(arguments, caller_for(conversation.customer_id, conversation.pk))
    key = uuid5(conversation.pk, json.dumps([tool.name, request_seq, arguments], sort_keys=True))
    changes = conversation.changes
    earlier = list(
        changes.filter(request_seq__gte=request_seq) | changes.filter(status__in=Change.UNFINISHED)
    )
    for change in earlier:
        if change.pk == key or (change.tool, change.arguments) == (tool.name, arguments):
            return change, False
    if len(earlier) >= MAX_UNFINISHED:
        raise Refused(gettext_noop("Too many changes are under way in this conversation."), code="too_many")
    change = Change(key, conversation=conversation, request_seq=request_seq, epoch=conversation.epoch)
    change.tool, change.title, change.title_zh = tool.name, tool.title, tool.title_zh
    change.arguments, change.request = arguments, request
    if reasons := list(_reasons_to_wait(change, tool, earlier)):
        # The tool's name for a title, since an approval's goes where customers' words must not.
        approval = Approval.objects.create(
            kind=KIND,
            conversation=conversation,
            title=tool.name,
            asked=0,
            amount=0,
            reasons=reasons,
            **vars(patience),
        )
        move(change, Status.WAITING, approval=approval)
        announce(conversation, change)
    else:
        move(change, Status.APPROVED)
    return change, True


def _reasons_to_wait(change: Change, tool: Connector, earlier: list[Change]) -> Iterator[str]:
    if tool.needs_approval:
        yield gettext_noop("Every change that this tool makes needs approval.")
    same_tool = [each for each in earlier if each.tool == change.tool]
    if any(each.request_seq >= change.request_seq and each.epoch != change.epoch for each in same_tool):
        yield gettext_noop("The turn ran again, so this may repeat an earlier request in other words.")
    if any(each.status == Status.UNKNOWN for each in same_tool):
        yield gettext_noop("The outcome of an earlier request with this tool is unknown.")
    events = change.conversation.events
    if any(event.as_entry().asks_for_review for event in events.filter(kind=Kind.GUARDRAIL)):
        yield gettext_noop("A guardrail rule flagged this conversation, or could not check it.")
    # As after an outage, or in a restored backup, which has forgotten what was sent since.
    if events.filter(seq=change.request_seq, at__lt=timezone.now() - FRESH_FOR).exists():
        yield gettext_noop("The customer asked some time ago, so it may have been dealt with since.")


def standing(status: str) -> dict[str, Any]:
    """For a model."""
    return {CHANGE: str(status)} | ({"note": _MEANINGS[status]} if status in _MEANINGS else {})
