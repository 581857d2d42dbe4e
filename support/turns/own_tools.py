"""What the install's own tools do in a turn, live or dry."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.utils import timezone

from support.connectors.base import Connector
from support.connectors.models import Change
from support.connectors.requests import Patience, request_change, standing
from support.conversations.models import Conversation
from support.refunds.models import RefundSettings

CHANGES_LISTED = 10
REPLY_CHARACTERS = 12_000
_ALREADY_REQUESTED = "Nothing new was requested: the same change had been requested already."


def live_change(
    tool: Connector, arguments: dict[str, Any], request_seq: int, conversation: Conversation
) -> dict[str, Any]:
    """It waits in the same queue as refunds, and for as long."""
    queue, now = RefundSettings.current(), timezone.now()
    patience = Patience(
        now + timedelta(hours=queue.remind_after_hours), now + timedelta(queue.expire_after_days)
    )
    change, is_new = request_change(conversation, tool, arguments, request_seq, patience)
    return standing(change.status) | ({} if is_new else {"repeat": _ALREADY_REQUESTED})


def changes_result(changes: Sequence[Change]) -> dict[str, Any]:
    """Older replies are left out once they would crowd the history window."""
    rows = [{"tool": each.tool, "title": each.title_in("en"), **standing(each.status)} for each in changes]
    room = REPLY_CHARACTERS
    for row, change in zip(rows, changes, strict=True):
        if (room := room - len(str(change.result))) >= 0:
            row |= change.result
    return {"changes": rows}
