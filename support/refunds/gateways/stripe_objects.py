"""The fields that we read from Stripe's objects. The library checks none of them."""

from typing import Annotated, Any, Literal
from uuid import UUID

from django.utils.translation import gettext_noop
from pydantic import BaseModel, Field, StrictBool, StrictInt, StringConstraints

from .base import Receipt
from .stripe_amounts import from_stripe

KEY_FIELD = "switchboard_key"
Currency = Annotated[str, StringConstraints(to_upper=True, min_length=3, max_length=3)]

_WITH_REASON: dict[str, str] = {
    "failed": gettext_noop("Stripe marked the refund as failed: %(reason)s."),
    "canceled": gettext_noop("Stripe marked the refund as canceled: %(reason)s."),
}
_NO_REASON: dict[str, str] = {
    "failed": gettext_noop("Stripe marked the refund as failed: no reason given."),
    "canceled": gettext_noop("Stripe marked the refund as canceled: no reason given."),
}


class Payment(BaseModel):
    object: Literal["payment_intent", "charge"]
    currency: Currency


class Refund(BaseModel):
    id: str = Field(min_length=1)
    amount: StrictInt
    currency: Currency
    status: Literal["pending", "requires_action", "succeeded", "failed", "canceled"]
    metadata: dict[str, str] | None
    charge: str | None = None
    payment_intent: str | None = None
    failure_reason: str | None = None

    def receipt(self) -> Receipt:
        state: Literal["pending", "paid", "failed"] = "paid" if self.status == "succeeded" else "pending"
        problem = ""
        if self.status in _WITH_REASON:
            reason = (self.failure_reason or "").replace("_", " ")
            state, problem = (
                "failed",
                (_WITH_REASON if reason else _NO_REASON)[self.status] % {"reason": reason},
            )
        return Receipt(
            state=state,
            reference=self.id,
            amount=from_stripe(self.amount, self.currency),
            currency=self.currency,
            key=_key_in(self.metadata),
            payment_refs=tuple(ref for ref in (self.payment_intent, self.charge) if ref),
            problem=problem,
        )


class RefundPage(BaseModel):
    data: list[Refund]
    has_more: StrictBool


class _Subject(BaseModel):
    object: str = ""
    metadata: dict[str, Any] | None = None


class _EventData(BaseModel):
    object: _Subject


class Event(BaseModel):
    type: str
    data: _EventData | None = None  # A thin event has none.

    def key(self) -> UUID | None:
        # By subject, not by type, so that the older charge.refund.updated counts too.
        if self.data and self.data.object.object == "refund":
            return _key_in(self.data.object.metadata)
        return None


def _key_in(metadata: dict[str, Any] | None) -> UUID | None:
    try:
        return UUID(str((metadata or {}).get(KEY_FIELD)))
    except ValueError:
        return None
