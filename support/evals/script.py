"""A case as frozen values: who writes what, the orders they have, and what should happen."""

import hashlib
import re
from decimal import Decimal
from typing import Annotated, Literal, Self

from django.utils.translation import gettext
from pydantic import AfterValidator, Field, model_validator

from agents_app.definitions.rewording import reworded
from agents_app.guardrails.folding import fold
from agents_app.guardrails.masking import digits_of, mask_data
from agents_app.spec.base import (
    SLUG_PATTERN,
    FieldFault,
    FieldName,
    Label,
    LanguageCode,
    Line,
    Slug,
    Term,
    Text,
    Value,
)
from agents_app.wording import listed
from support.conversations.text import check_message
from support.core.errors import Refused
from support.core.money import check_currency, to_minor

# With a space or a bracket, neither can be an agent's slug.
PERSON = "a person"
BLOCKED = "(blocked)"
MAX_MESSAGES = 50
MAX_ORDERS = 20
MAX_LISTED = 20

_ON_ONE_LINE = AfterValidator(lambda text: " ".join(text.split()))
Days = Annotated[int, Field(ge=0, le=36_500)]
Amount = Annotated[Decimal, Field(ge=0)]


def _message(text: str) -> str:
    try:
        check_message(text)
    except Refused as refusal:
        raise ValueError(str(refusal)) from None
    return text


def _destination(name: str) -> str:
    name = name.lower()
    if name and name != PERSON and not re.match(SLUG_PATTERN, name):
        raise ValueError(gettext("Give an agent's slug, such as orders, or “a person”"))
    return name


class EarlierRefund(Value):
    amount: Annotated[Decimal, Field(gt=0)]
    status: Literal["flagged", "approved", "paying", "paid", "failed", "rejected", "expired", "withdrawn"] = (
        "paid"
    )
    days_ago: Days = 0
    reviewed: bool = False
    """A person decided it, so it does not count toward the customer's automatic limit."""


class CaseOrder(Value):
    """Its dates count from the run, so it never ages."""

    number: Label = Field(min_length=1)
    total: Amount
    currency: Annotated[Label, AfterValidator(str.upper)]
    status: Literal["paid", "shipped", "delivered", "cancelled"] = "delivered"
    placed_days_ago: Days = 5
    delivered_days_ago: Days | None = None
    due_in_days: int | None = Field(default=None, ge=-36_500, le=36_500)
    items: Annotated[Text, _ON_ONE_LINE] = ""
    carrier: Label = ""
    tracking_number: Label = ""
    refunded: Amount = Decimal(0)
    """By the shop, outside Switchboard."""
    refunds: tuple[EarlierRefund, ...] = Field(default=(), max_length=MAX_LISTED)

    @model_validator(mode="after")
    def _check_money(self) -> Self:
        try:
            check_currency(self.currency)
            for amount in (self.total, self.refunded, *(refund.amount for refund in self.refunds)):
                to_minor(amount, self.currency)
        except Refused as refusal:
            raise ValueError(reworded(str(refusal))) from None
        return self


class ExpectedCall(Value):
    tool: Slug
    arguments: dict[FieldName, Line] = {}
    """Those left out may be anything."""


class Script(Value):
    name: Annotated[Label, _ON_ONE_LINE] = ""
    messages: tuple[Annotated[Text, AfterValidator(_message)], ...] = Field(
        min_length=1, max_length=MAX_MESSAGES
    )
    customer: Literal["signed_in", "guest"] = "signed_in"
    context: dict[FieldName, Line] = Field(default={}, max_length=50)
    orders: tuple[CaseOrder, ...] = Field(default=(), max_length=MAX_ORDERS)

    agent: Annotated[Label, AfterValidator(_destination)] = ""
    path: tuple[Slug, ...] = Field(default=(), max_length=MAX_MESSAGES)
    blocked: bool | None = None
    tools: tuple[ExpectedCall, ...] = Field(default=(), max_length=MAX_LISTED)
    never_tools: tuple[Slug, ...] = Field(default=(), max_length=MAX_LISTED)
    refund: Literal["", "none", "requested", "automatic", "flagged"] = ""
    says: tuple[Term, ...] = Field(default=(), max_length=MAX_LISTED)
    never_says: tuple[Term, ...] = Field(default=(), max_length=MAX_LISTED)
    language: LanguageCode = ""
    rubric: Text = ""

    @model_validator(mode="after")
    def _check_agreement(self) -> Self:
        if self.path and self.agent not in ("", PERSON, self.path[-1]):
            raise FieldFault("path", gettext("The path must end with the final agent"))
        if len({fold(order.number) for order in self.orders}) < len(self.orders):
            raise FieldFault("orders", gettext("Two orders have the same number"))
        if both := {call.tool for call in self.tools}.intersection(self.never_tools):
            raise FieldFault(
                "never_tools",
                gettext("%(tools)s cannot be both expected and ruled out") % {"tools": listed(both)},
            )
        return self

    @property
    def destination(self) -> str:
        """Where it should end, if it says so."""
        return self.agent or "".join(self.path[-1:])

    @property
    def expects_something(self) -> bool:
        return self.blocked is not None or any(getattr(self, name) for name in EXPECTATIONS)

    @property
    def key(self) -> str:
        """What makes two scripts the same case: the name or, with none, all but the expectations."""
        situation = self.model_dump_json(include={"messages", "customer", "orders"}, exclude_defaults=True)
        identity = fold(self.name) or f"{situation}{sorted(self.context.items())}"
        return hashlib.sha256(identity.encode()).hexdigest()

    @property
    def own_numbers(self) -> set[str]:
        """The digits that masking spares."""
        numbers = (number for order in self.orders for number in (order.number, order.tracking_number))
        return {digits_of(number) for number in numbers if number}

    def as_data(self) -> dict:
        return self.model_dump(mode="json", exclude_defaults=True)

    def masked(self) -> "Script":
        return Script.model_validate(mask_data(self.as_data(), self.own_numbers))


SITUATION = ("name", "messages", "customer", "context", "orders")
EXPECTATIONS = tuple(name for name in Script.model_fields if name not in SITUATION)
