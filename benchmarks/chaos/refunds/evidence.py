"""All that is known of one order, from three witnesses: the driver, the database and the gateway."""

import time
from dataclasses import dataclass, field


@dataclass
class Decision:
    verb: str
    """approve, reject or withdraw"""
    by: str
    amount: int
    sent_at: float
    was_accepted: bool = False
    """False too if its answer was lost, and the repeat was told that the matter is decided."""


@dataclass
class Request:
    """The driver's own record."""

    order: str
    amount: int
    decisions: list[Decision] = field(default_factory=list)
    heard: list[str] = field(default_factory=list)
    """The refund statuses that came over the customer's sockets."""
    gave_up: str = ""

    def note(self, verb: str, by: str, amount: int) -> Decision:
        """Call it just before the decision is sent."""
        self.decisions.append(decision := Decision(verb, by, amount, time.time()))
        return decision


@dataclass
class Row:
    """Of the ledger."""

    key: str
    status: str
    amount: int
    approvers: frozenset[str] = frozenset()


@dataclass
class Transcript:
    messages: int = 0
    """The customer's."""
    announced: list[str] = field(default_factory=list)
    is_unanswered: bool = False
    was_cut_short: bool = False
    """Three times, and so handed to a person."""


@dataclass
class Payout:
    """In the gateway's books."""

    key: str
    state: str
    amount: int
    made_at: float


@dataclass
class Evidence:
    request: Request
    transcript: Transcript = field(default_factory=Transcript)
    rows: list[Row] = field(default_factory=list)
    payouts: list[Payout] = field(default_factory=list)
    was_declined: bool = False
    was_paid_before_failing: bool = False
