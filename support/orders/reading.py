"""Check a table's cells and make orders of them, without touching the database."""

import re
from datetime import datetime
from decimal import Decimal
from functools import cache, partial
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import Model

from support.conversations.models import Customer
from support.core.errors import Refused
from support.core.money import check_currency
from support.core.sheets import EXCEL_DIGITS, Cell
from support.core.table import Table, quote

from .amounts import read_amounts
from .columns import COLUMNS, OrderRow
from .dates import read_moments
from .defusing import restore
from .items import mask_items
from .models import Order

_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")
_STATUSES = {status: status for status in Order.Status.values} | {"canceled": Order.Status.CANCELLED.value}


def read_orders(table: Table) -> list[OrderRow]:
    """One row an order. A column that the table lacks is read as empty."""
    # The IDs go first: their message suits a totals row or a footnote.
    numbers = _references(table, "order_id", Order, "number", required=True)
    customers = _references(table, "customer_id", Customer, "external_id", required=True)
    currencies = table.read("currency", _currency)
    values: dict[str, list[Any]] = {
        "order_id": numbers,
        "customer_id": customers,
        "email": table.read("email", cache(_email)),
        "status": table.read("status", _status),
        "total": read_amounts(table, "total", currencies, required=True),
        "currency": currencies,
        "placed_at": read_moments(table, "placed_at", required=True),
        "payment_ref": _references(table, "payment_ref", Order, "payment_ref"),
        "refunded": read_amounts(table, "refunded", currencies, required=False),
        "carrier": table.read("carrier", partial(_line, longest=_longest(Order, "carrier"))),
        "tracking_number": _references(table, "tracking_number", Order, "tracking_number"),
        "eta": [moment and moment.date() for moment in read_moments(table, "eta", required=False)],
        "delivered_at": read_moments(table, "delivered_at", required=False),
    }
    references = (values[name] for name in ("order_id", "tracking_number", "payment_ref"))
    values["items"] = table.read("items", _items, *references)
    return _without_repeats(table.row_numbers, list(map(OrderRow, *(values[name] for name in COLUMNS))))


def _without_repeats(row_numbers: list[int], orders: list[OrderRow]) -> list[OrderRow]:
    first_index: dict[str, int] = {}
    for index, order in enumerate(orders):
        first = first_index.setdefault(order.order_id, index)
        if orders[first] != order:
            differing = [name for name in COLUMNS if getattr(orders[first], name) != getattr(order, name)]
            raise Refused(
                f"Rows {row_numbers[first]} and {row_numbers[index]} both hold order "
                f"{quote(order.order_id)}, but differ in {', '.join(differing)}. Keep one of them."
            )
    return [orders[index] for index in first_index.values()]


def _longest(model: type[Model], field: str) -> int:
    longest: int = getattr(model._meta.get_field(field), "max_length")  # noqa: B009
    return longest


def _references(
    table: Table, column: str, model: type[Model], field: str, *, required: bool = False
) -> list[str]:
    return table.read(column, partial(_reference, longest=_longest(model, field), required=required))


def _reference(cell: Cell, *, longest: int, required: bool) -> str:
    if cell == "" and required:
        raise Refused("is empty. Fill it in, or delete the row if it is not an order.")
    if _was_mangled(cell):
        raise Refused("was changed by a spreadsheet. Format the column as text, and enter the value again.")
    return _line(cell, longest=longest)


def _was_mangled(cell: Cell) -> bool:
    """Spreadsheets make a date of 3-12, drop the zero of 7.10, and round long numbers."""
    if isinstance(cell, Decimal):
        return not (cell.is_finite() and abs(cell) < 10**EXCEL_DIGITS and cell == int(cell))
    return isinstance(cell, datetime) or bool(_SCIENTIFIC.fullmatch(str(cell)))


def _line(cell: Cell, *, longest: int) -> str:
    text = restore(str(cell))
    if len(text) > longest:
        raise Refused(f"is too long. Shorten it to {longest} characters.")
    if _CONTROL_CHARACTER.search(text):
        raise Refused("holds a line break or another control character. Remove it.")
    return text


def _items(cell: Cell, *references: str) -> str:
    return mask_items(restore(str(cell)), *references)


def _email(cell: Cell) -> str:
    if email := _line(cell, longest=_longest(Order, "email")):
        try:
            validate_email(email)
        except ValidationError:
            raise Refused("is not an email address. Correct it, or leave the cell empty.") from None
    return email


def _status(cell: Cell) -> str:
    if status := _STATUSES.get(str(cell).lower()):
        return status
    raise Refused(f"must be one of {', '.join(Order.Status.values)}.")


@cache  # Only the few valid codes are kept, since the others raise.
def _currency(cell: Cell) -> str:
    code = str(cell).upper()
    try:
        check_currency(code)
    except Refused:
        raise Refused("must be a currency code, such as USD or CNY.") from None
    return code
