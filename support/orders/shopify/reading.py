"""Make orders of Shopify's export, without touching the database."""

import re
from datetime import datetime
from functools import lru_cache
from itertools import repeat

from django.utils.translation import gettext

from agents_app.guardrails.masking import mask
from agents_app.wording import listed
from support.core.errors import Refused
from support.core.sheets import Cell
from support.core.table import Table

from ..amounts import read_amounts
from ..columns import LAYOUT, OrderRow
from ..dates import read_moments
from ..entries import Entry
from ..fields import currency_code, line, longest, read_emails, read_references, reference
from ..items import one_line
from ..models import Order
from .layout import group_rows, one_row_an_order
from .lines import read_items
from .merging import UNKNOWN_TO_SHOPIFY, ShopifyEntry

LONGEST_NAME = 200
_PAID = ("paid", "partially_refunded", "refunded")
_UNPAID = ("pending", "authorized", "partially_paid", "unpaid", "voided", "expired")


def read_shopify(table: Table) -> list[Entry]:
    """`customer_id` is left empty, since the export has none."""
    groups = group_rows(read_references(table, "Name", longest("number"), required=True))
    if len(groups) > LAYOUT.max_rows:
        raise Refused(
            gettext("The file has more than %(max_rows)s orders. Split it and import each part.")
            % {"max_rows": f"{LAYOUT.max_rows:,}"}
        )
    total_cells = table.cells("Total")
    orders = one_row_an_order(table, groups)
    currencies = orders.read("Currency", currency_code)
    items = read_items(table, groups, currencies, total_cells)
    del groups, total_cells
    table.columns.clear()
    statuses = _statuses(orders)
    payments = orders.read("Financial Status", lru_cache(_financial_status))
    totals = read_amounts(orders, "Total", currencies, required=True)
    amounts = read_amounts(orders, "Refunded Amount", currencies, required=False)
    refunded = orders.read("Refunded Amount", _refunded, amounts, payments, totals)
    orders.forget("Fulfilled at", "Cancelled at", "Total", "Refunded Amount")
    placed = read_moments(orders, "Created at", required=True)
    names = orders.read("Billing Name", lru_cache(_customer_name))
    orders.forget("Created at", "Billing Name")
    numbers, emails = read_references(orders, "Name", longest("number")), read_emails(orders, "Email")
    references = _payment_references(orders)
    orders.columns.clear()
    rows = map(
        OrderRow,
        numbers,
        repeat(""),
        emails,
        statuses,
        totals,
        currencies,
        placed,
        items,
        references,
        refunded,
    )
    return [
        ShopifyEntry(order, UNKNOWN_TO_SHOPIFY, row, name, unpaid=payment if payment in _UNPAID else "")
        for order, row, name, payment in zip(rows, orders.row_numbers, names, payments, strict=True)
    ]


def _customer_name(cell: Cell) -> str:
    return mask(line(one_line(cell), length=LONGEST_NAME))


def _word(cell: Cell) -> str:
    return re.sub(r"[\s-]+", "_", str(cell).lower())


def _financial_status(cell: Cell) -> str:
    if (status := _word(cell)) in _PAID + _UNPAID:
        return status
    raise Refused(gettext("must be one of %(names)s.") % {"names": listed(_PAID + _UNPAID)})


def _refunded(cell: Cell, amount: int, payment: str, total: int) -> int:
    if payment == "refunded":
        return total  # Whatever part of the total was paid has gone back.
    if payment == "partially_refunded" and not amount:
        raise Refused(
            gettext(
                "gives no amount, but the order is partially_refunded, so what is left to refund is "
                "unknown. Export the orders again with that column, or fill it in."
            )
        )
    return amount


def _statuses(orders: Table) -> list[str]:
    def status(fulfillment: Cell, fulfilled_at: Cell, cancelled_at: datetime | None) -> str:
        word = _word(fulfillment)
        if cancelled_at or word == "restocked":
            return Order.Status.CANCELLED.value
        is_shipped = word == "fulfilled" if word else fulfilled_at != ""
        return Order.Status.SHIPPED.value if is_shipped else Order.Status.PAID.value

    cancelled = read_moments(orders, "Cancelled at", required=False)
    return orders.read("Fulfillment Status", status, orders.cells("Fulfilled at"), cancelled)


def _payment_references(orders: Table) -> list[str]:
    length = longest("payment_ref")

    def only_one(listed: Cell, single: str) -> str:
        return single or ("" if " + " in str(listed) else reference(listed, length=length))

    return orders.read("Payment References", only_one, read_references(orders, "Payment Reference", length))
