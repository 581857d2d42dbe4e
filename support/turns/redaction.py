from typing import Any

from support.conversations.models import Event
from support.conversations.revisions import ERASED


def erase_provider_errors(event: Event, **_: Any) -> None:
    """A provider's error may quote the message that has been redacted."""
    for turn in event.conversation.turns.all():
        if quoting := [step for step in turn.steps if step["error"]]:
            for step in quoting:
                step["error"] = ERASED
            turn.save(update_fields=["steps"])
