"""What a shop's back end sends, as docs/gateways.md describes it."""

from typing import Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field, model_validator

from support.core.errors import Refused
from support.core.money import check_currency, to_minor


class Refund(BaseModel):
    id: str = Field(pattern=r"^[!-~]{1,100}$")
    key: UUID | None
    state: Literal["pending", "paid", "failed"]
    amount: str = Field(pattern=r"^[0-9]+(\.[0-9]+)?$")
    currency: str
    payment_ref: str | None = None
    problem: str | None = None

    @property
    def minor(self) -> int:
        return to_minor(self.amount, self.currency)

    @model_validator(mode="after")
    def _check_money(self) -> Self:
        try:
            check_currency(self.currency)
            to_minor(self.amount, self.currency)
        except Refused:
            raise ValueError("not an exact amount in a known currency") from None
        return self


class Paid(BaseModel):
    refund: Refund


class Found(BaseModel):
    refund: Refund | None  # With no default, so that only an explicit null means "none".


class Page(BaseModel):
    refunds: list[Refund]
    next: str | None


class Callback(BaseModel):
    type: Literal["refund.changed"]  # None of our own requests has this type, though they share the secret.
    key: UUID | None
