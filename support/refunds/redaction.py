from typing import Any

from agents_app.runtime.values import Kind
from support.conversations.models import Event
from support.conversations.revisions import ERASED


def erase_reasons(event: Event, **_: Any) -> None:
    """A reason may repeat a message that has been redacted."""
    lines = event.conversation.events.filter(kind=Kind.REFUND, seq__lt=event.seq)
    earlier = [line.data["refund"] for line in lines]
    event.conversation.refunds.exclude(pk__in=earlier).update(reason=ERASED)
