"""The console's screens. A page draws one whole; its socket then redraws the panes that change."""

from collections.abc import Callable

from .frame import Screen
from .inbox import inbox
from .refunds import approvals, ledger, new_refund
from .tickets import tickets

SCREENS: dict[str, Callable[..., Screen]] = {
    screen.__name__: screen for screen in (inbox, approvals, ledger, new_refund, tickets)
}
