"""Word an order's lines, as in `2 × T-Shirt (TSHIRT) at 20.00`."""

import re
from functools import lru_cache

from django.utils.translation import gettext

from support.core.errors import Refused
from support.core.money import plain_amount
from support.core.sheets import Cell
from support.core.table import Table

from ..amounts import read_amounts
from ..items import mask_items, one_line

_WHOLE_NUMBER = re.compile(r"(\d+)(?:[.,]00?)?")


def read_items(table: Table, groups: list[list[int]], currencies: list[str], totals: list[Cell]) -> list[str]:
    """One text for each order. `totals` is the column as the file has it."""
    by_row = [""] * len(table.row_numbers)
    for group, currency in zip(groups, currencies, strict=True):
        for index in group:
            by_row[index] = currency
    prices = read_amounts(table, "Lineitem price", by_row, required=False)
    lines = table.read(
        "Lineitem name",
        lru_cache(maxsize=8192)(_line),
        table.read("Lineitem quantity", lru_cache(_quantity)),
        table.read("Lineitem sku", lru_cache(maxsize=8192)(one_line)),
        (
            None if cell == "" else price
            for cell, price in zip(table.cells("Lineitem price"), prices, strict=True)
        ),
        by_row,
    )
    return ["\n".join(filter(None, _once(group, lines, totals))) for group in groups]


def _once(group: list[int], lines: list[str], totals: list[Cell]) -> list[str]:
    """Exports that overlap and were pasted together hold an order, and so its total, more than once."""
    own = [lines[index] for index in group]
    copies = sum(totals[index] != "" for index in group)
    first = own[: len(own) // max(copies, 1)]
    return first if first * copies == own else own


def _quantity(cell: Cell) -> str:
    if cell == "":
        return ""
    if number := _WHOLE_NUMBER.fullmatch(str(cell)):
        return number[1]
    raise Refused(gettext("is not a whole number. Write it as in 2."))


def _line(name: Cell, quantity: str, sku: str, price: int | None, currency: str) -> str:
    if not (name or sku):
        return ""
    at_price = "" if price is None else f"at {plain_amount(price, currency)}"
    parts = (quantity and f"{quantity} ×", one_line(name), sku and f"({sku})", at_price)
    return mask_items(" ".join(filter(None, parts)), sku)  # A barcode can pass for a card.
