"""What the approval queue does to a change."""

from django.utils.translation import gettext_noop

from support.approvals.handlers import Stakes
from support.approvals.models import Approval
from support.conversations.models import Conversation
from support.core.errors import Refused

from .base import SWITCHED_OFF, Connector
from .catalogue import connectors
from .ledger import announce, move
from .models import Change, Status


def sender_of(change: Change) -> Connector:
    """The tool as it is now, which adds only its secret headers to what was approved."""
    if not change.request:
        raise Refused(gettext_noop("Its arguments have been redacted, so it cannot be sent."))
    tool = next(iter(connectors([change.tool])), None)
    if tool is None or not tool.can_send(change.request):
        raise Refused(
            gettext_noop("The tool has been deleted or given another host, so this cannot be sent.")
        )
    if not tool.is_enabled:
        raise Refused(SWITCHED_OFF)
    return tool


def weigh(approval: Approval, _amount: int) -> Stakes:
    sender_of(approval.change)
    return Stakes()


def carry_out(conversation: Conversation, approval: Approval) -> None:
    move(approval.change, Status(approval.status), by=approval.decided_by)
    announce(conversation, approval.change, approval.decided_by)


def describe(approval: Approval) -> str:
    """Made when it is sent, and never stored. It shows only arguments that look like an ID."""
    return str(approval.change)
