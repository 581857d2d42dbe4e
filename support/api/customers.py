from datetime import datetime
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Router, Status
from pydantic import BaseModel, Field, StrictBool

from support.conversations.customers import upsert_customer
from support.conversations.models import Customer

from .access import OPEN, ApiRequest, Key
from .schemas import PAGE_SIZE, Id, Input, Limit, Line, Page, Whose, narrowed, page_of

router = Router(tags=["customers"], auth=Key("conversations.view_customer", OPEN))

ContextValues = dict[Line, StrictBool | int | float | Line | None]


class CustomerIn(Input):
    """A field that is left out keeps its stored value."""

    external_id: Line = Field(min_length=1, description="The shop's own ID.", examples=["customer-42"])
    name: Line | None = None
    email: Line | None = Field(None, examples=["lina@example.com"])
    context: ContextValues | None = Field(
        None, description="What each new conversation starts with. It replaces the stored values."
    )

    def store(self) -> tuple[Customer, bool]:
        return upsert_customer(self.external_id, name=self.name, email=self.email, context=self.context)


class CustomerName(BaseModel):
    id: int
    external_id: str | None = Field(description="Null for a guest.")
    name: str
    email: str


class CustomerOut(CustomerName):
    context: dict[str, Any]
    is_blocked: bool
    created_at: datetime


@router.get("", response=Page[CustomerOut])
def list_customers(
    request: ApiRequest,
    external_id: Whose | None = None,
    email: Whose | None = None,
    after: Id = 0,
    limit: Limit = PAGE_SIZE,
) -> Any:
    """Oldest first, guests included."""
    customers = narrowed(Customer.objects, external_id=external_id, email__iexact=email, pk__gt=after)
    return page_of(request, customers.order_by("pk"), limit, cursor="pk", present=vars)


@router.post("", response={200: CustomerOut, 201: CustomerOut}, auth=Key(OPEN))
def add_or_update_customer(request: ApiRequest, body: CustomerIn) -> Any:
    """201 if the `external_id` is new."""
    customer, is_new = body.store()
    return Status(201 if is_new else 200, vars(customer))


@router.get("/{int:id}", response=CustomerOut)
def read_customer(request: ApiRequest, id: Id) -> Any:
    """By Switchboard's `id`. To go by the shop's, filter the list."""
    return vars(get_object_or_404(Customer, pk=id))
