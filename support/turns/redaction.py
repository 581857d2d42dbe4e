from typing import Any

from support.conversations.models import Event
from support.conversations.revisions import ERASED

from .models import Verdict


def erase_from_traces(event: Event, **_: Any) -> None:
    """Raw calls hold the message that has been redacted, and an error or a verdict may quote it."""
    event.conversation.turns.update(raw_calls=None)
    Verdict.objects.filter(turn__conversation=event.conversation).exclude(reason="").update(reason=ERASED)
    for turn in event.conversation.turns.all():
        if quoting := [step for step in turn.steps if step["error"]]:
            for step in quoting:
                step["error"] = ERASED
            turn.save(update_fields=["steps"])
