from datetime import date, datetime
from decimal import Decimal
from operator import itemgetter
from typing import Annotated, Any

from ninja import Router, Status
from ninja.errors import HttpError
from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from support.core.errors import Refused
from support.orders.columns import OrderRow
from support.orders.models import Order
from support.orders.pushed import Fields, upsert_orders
from support.orders.stored import as_rows, as_text, stored_orders

from .access import ApiRequest, Key
from .schemas import PAGE_SIZE, Input, Limit, Line, Page, Whose, narrowed, one_of, page_of

router = Router(tags=["orders"], auth=Key("orders.view_order", "orders.change_order"))
_WRITER = Key("orders.change_order")

MAX_BATCH = 1000

OrderStatus: Any = one_of(Order.Status)
Text = Annotated[str, StringConstraints(strip_whitespace=True)]
Amount = Annotated[
    str, Field(pattern=r"^[0-9]{1,20}(\.[0-9]{1,20})?$", examples=["49.90"]), AfterValidator(Decimal)
]
Moment = Annotated[Text, Field(examples=["2024-03-25T14:30:00+01:00"])]


class OrderIn(Input):
    """A field that is left out keeps its stored value, and `null` clears an optional one."""

    order_id: Line | None = Field(None, description="Needed in a batch.")
    customer_id: Text | None = Field(
        None, description="The `external_id` that conversations are opened with."
    )
    email: Text | None = None
    status: Text | None = Field(None, examples=Order.Status.values)
    total: Amount | None = None
    currency: Text | None = Field(None, examples=["USD"])
    placed_at: Moment | None = None
    items: Text | None = Field(None, description="One line of text for each line of the order.")
    payment_ref: Text | None = None
    refunded: Amount | None = Field(
        None, description="All that the shop knows to be refunded, Switchboard's own payouts included."
    )
    carrier: Text | None = None
    tracking_number: Text | None = None
    eta: Text | None = Field(None, examples=["2024-03-29"])
    delivered_at: Moment | None = None

    def given(self) -> Fields:
        return {name: "" if value is None else value for name, value in self if name in self.model_fields_set}


class BatchIn(Input):
    orders: list[OrderIn] = Field(min_length=1, max_length=MAX_BATCH)


class BatchOut(BaseModel):
    created: int
    updated: int
    unchanged: int


class OrderOut(BaseModel):
    order_id: str
    customer_id: str
    email: str
    status: OrderStatus
    total: str
    currency: str
    placed_at: datetime
    items: str
    payment_ref: str
    refunded: str
    carrier: str
    tracking_number: str
    eta: date | None
    delivered_at: datetime | None


@router.get("", response=Page[OrderOut])
def list_orders(
    request: ApiRequest,
    customer_id: Whose | None = None,
    status: OrderStatus | None = None,
    after: Line = "",
    limit: Limit = PAGE_SIZE,
) -> Any:
    """By `order_id`."""
    orders = narrowed(Order.objects, customer__external_id=customer_id, status=status, number__gt=after)
    return page_of(
        request,
        as_rows(orders),
        limit,
        cursor=itemgetter(0),
        present=lambda row: _present(OrderRow._make(row)),
    )


@router.post("", response=BatchOut, auth=_WRITER)
def add_or_update_orders(request: ApiRequest, body: BatchIn) -> Any:
    """Add or update up to 1,000 orders: all of them or, if one is refused, none."""
    for position, order in enumerate(body.orders, 1):
        if not order.order_id:
            raise Refused(f"Order {position} of the batch needs an order_id.")
    return vars(upsert_orders([order.given() for order in body.orders]))


@router.put("/{path:order_id}", response={200: OrderOut, 201: OrderOut}, auth=_WRITER)
def add_or_update_order(request: ApiRequest, order_id: Line, body: OrderIn) -> Any:
    """Add or update one order. Percent-encode its ID: `#1001` is `%231001`."""
    if body.order_id not in (None, order_id):
        raise Refused("The order_id in the body is not the one in the path. An order's ID cannot change.")
    summary = upsert_orders([{**body.given(), "order_id": order_id}])
    return Status(201 if summary.created else 200, read_order(request, order_id))


@router.get("/{path:order_id}", response=OrderOut)
def read_order(request: ApiRequest, order_id: Line) -> Any:
    """One order, as it is stored."""
    if (order := stored_orders([order_id]).get(order_id)) is None:
        raise HttpError(404, "There is no such order. Check that its ID is percent-encoded.")
    return _present(order)


def _present(order: OrderRow) -> dict[str, Any]:
    text = as_text(order)
    return order._asdict() | {name: text[name] for name in ("total", "refunded")}
