from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol
from uuid import UUID


@dataclass(frozen=True)
class Payout:
    key: UUID
    """The idempotency key: the same on every attempt."""
    amount: int
    """In minor units, as `support.core.money` counts them."""
    currency: str
    order_id: str
    payment_ref: str
    reference: str = ""
    """The gateway's own ID for the payout, once a receipt has given it."""


@dataclass(frozen=True)
class Receipt:
    """What a gateway has on its books about one refund."""

    state: Literal["pending", "paid", "failed"]
    reference: str
    amount: int
    currency: str
    key: UUID | None
    """None for a refund that was made outside Switchboard."""
    payment_refs: tuple[str, ...] = ()
    """Each ID by which an order may name the payment."""
    problem: str = ""
    """Why it failed, in words for staff."""


class Declined(Exception):
    """The gateway has definitely not paid, and will not under this key."""


class NoAnswer(Exception):
    """The gateway may or may not have acted. The message is for staff, and holds no secret."""


class BadWebhook(Exception):
    """Its signature is wrong or too old, or its body cannot be read."""


class Gateway(Protocol):
    """Each call that asks the gateway may raise NoAnswer."""

    def accepts(self, payment_ref: str) -> bool:
        """Whether it can refund such a payment. Finance pays the others by hand."""

    def pay(self, payout: Payout) -> Receipt:
        """Send the money, or raise Declined."""

    def find(self, payout: Payout) -> Receipt | None:
        """The payout as it stands now. None only if the gateway definitely has no such payout."""

    def receipts_since(self, start: datetime) -> Iterator[Receipt]:
        """Every refund on its books that was made at or after `start`, ours or not."""

    def key_in_webhook(self, headers: Mapping[str, str], body: bytes) -> UUID | None:
        """The payout that a webhook is about, if any. It is then looked up, and not taken at its word."""
