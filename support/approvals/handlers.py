"""What the queue needs from each kind of request. It weighs and carries out in the deciding transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from support.conversations.models import Conversation

from .models import Approval


@dataclass(frozen=True)
class Stakes:
    needs_two: bool = False
    related: Sequence[Approval] = ()
    """Other requests on the same matter. What an approver has granted of them counts against their limit."""


@dataclass(frozen=True)
class Handler:
    weigh: Callable[[Approval, int], Stakes]
    """Lock what the request is about, and raise Refused if this amount cannot be granted."""
    carry_out: Callable[[Conversation, Approval], None]
    """Act on a request that has stopped waiting."""
    describe: Callable[[Approval], str]
    """Its title, in the reader's language."""


HANDLERS: dict[str, Handler] = {}
