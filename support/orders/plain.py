"""Make orders of a table in our own layout, without touching the database."""

import re
from functools import partial
from typing import Any

from django.utils.translation import gettext

from agents_app.wording import listed
from support.conversations.models import MAX_EXTERNAL_ID
from support.core.errors import Refused
from support.core.sheets import Cell
from support.core.table import Table, quote

from .amounts import read_amounts
from .columns import COLUMNS, OrderRow
from .dates import read_moments
from .defusing import restore
from .entries import Entry
from .fields import currency_code, line, longest, read_emails, read_references
from .items import mask_items
from .models import Order

_ABOUT_REFUNDS = re.compile("refund|退款|已退", re.IGNORECASE)
_STATUSES = {status: status for status in Order.Status.values} | {"canceled": Order.Status.CANCELLED.value}


def read_plain(table: Table) -> list[Entry]:
    absent = frozenset(COLUMNS).difference(table.columns)
    if "refunded" in absent and (hints := list(filter(_ABOUT_REFUNDS.search, table.ignored))):
        raise Refused(
            gettext(
                "The column %(column)s may say what has been refunded, which must not be paid again. "
                "If it holds that amount, name it refunded. If not, delete it, or add a column refunded."
            )
            % {"column": quote(hints[0])}
        )
    entries: dict[str, Entry] = {}
    for row, order in zip(table.row_numbers, read_orders(table), strict=True):
        first = entries.setdefault(order.order_id, Entry(order, absent, row))
        if first.order != order:
            differing = [name for name in COLUMNS if getattr(first.order, name) != getattr(order, name)]
            raise Refused(
                gettext(
                    "Rows %(first)s and %(row)s both hold order %(order)s, but differ in %(names)s. "
                    "Keep one of them."
                )
                % {"first": first.row, "row": row, "order": quote(order.order_id), "names": listed(differing)}
            )
    return list(entries.values())


def read_orders(table: Table) -> list[OrderRow]:
    """One for each row. A column that the table lacks is read as empty."""
    # The IDs go first: their message suits a totals row or a footnote.
    numbers = read_references(table, "order_id", longest("number"), required=True)
    customers = read_references(table, "customer_id", MAX_EXTERNAL_ID, required=True)
    currencies = table.read("currency", currency_code)
    values: dict[str, list[Any]] = {
        "order_id": numbers,
        "customer_id": customers,
        "email": read_emails(table, "email"),
        "status": table.read("status", _status),
        "total": read_amounts(table, "total", currencies, required=True),
        "currency": currencies,
        "placed_at": read_moments(table, "placed_at", required=True),
        "payment_ref": read_references(table, "payment_ref", longest("payment_ref")),
        "refunded": read_amounts(table, "refunded", currencies, required=False),
        "carrier": table.read("carrier", partial(line, length=longest("carrier"))),
        "tracking_number": read_references(table, "tracking_number", longest("tracking_number")),
        "eta": [moment and moment.date() for moment in read_moments(table, "eta", required=False)],
        "delivered_at": read_moments(table, "delivered_at", required=False),
    }
    table.forget(*values)
    references = (values[name] for name in ("order_id", "tracking_number", "payment_ref"))
    values["items"] = table.read("items", _items, *references)
    return list(map(OrderRow, *(values[name] for name in COLUMNS)))


def _items(cell: Cell, *references: str) -> str:
    return mask_items(restore(str(cell)), *references)


def _status(cell: Cell) -> str:
    if status := _STATUSES.get(str(cell).lower()):
        return status
    raise Refused(gettext("must be one of %(names)s.") % {"names": listed(Order.Status.values)})
