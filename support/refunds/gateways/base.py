from dataclasses import dataclass
from typing import Protocol
from uuid import UUID


@dataclass(frozen=True)
class Payout:
    key: UUID
    """The idempotency key: the same on every attempt."""
    amount: int
    """In minor units."""
    currency: str
    payment_ref: str


class Declined(Exception):
    """The gateway has definitely not paid. Any other error means that it may have."""


class Gateway(Protocol):
    def pay(self, payout: Payout) -> str | None:
        """Send the money and return its reference, or return None if a person will report the outcome."""

    def find(self, payout: Payout) -> str | None:
        """Return the reference of this payout if it has been made."""
