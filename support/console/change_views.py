from support.approvals.authority import DECIDE
from support.connectors import settling
from support.connectors.models import Change
from support.core.sessions import StaffRequest

from .acting import action


@action(DECIDE, Change)
def record_done(request: StaffRequest, change: Change) -> None:
    settling.record_by_hand(change, is_done=True, by=request.user)


@action(DECIDE, Change)
def record_not_done(request: StaffRequest, change: Change) -> None:
    settling.record_by_hand(change, is_done=False, by=request.user)


@action(DECIDE, Change)
def send_again(request: StaffRequest, change: Change) -> None:
    settling.send_again(change, by=request.user)
