"""Shopify's export has a row for each line of an order. Only the first holds the order's own values."""

from django.utils.translation import gettext, gettext_noop

from support.core.errors import Refused
from support.core.sheets import Cell
from support.core.table import Layout, Table, quote

_REQUIRED = ("Name", "Email", "Financial Status", "Total", "Currency", "Created at")
_OF_THE_ORDER = (
    *_REQUIRED,
    *("Refunded Amount", "Fulfillment Status", "Fulfilled at", "Cancelled at"),
    *("Payment Reference", "Payment References", "Billing Name"),
)
_OF_THE_LINE = ("Lineitem quantity", "Lineitem name", "Lineitem sku", "Lineitem price")
LAYOUT = Layout(
    gettext_noop("order lines"),
    dict.fromkeys(_OF_THE_ORDER + _OF_THE_LINE, ()) | {"Cancelled at": ("Canceled at",)},
    _REQUIRED,
    max_rows=500_000,
)


def group_rows(numbers: list[str]) -> list[list[int]]:
    """The indexes of each order's rows, wherever sorting has put them."""
    groups: dict[str, list[int]] = {}
    for index, number in enumerate(numbers):
        groups.setdefault(number, []).append(index)
    return list(groups.values())


def one_row_an_order(table: Table, groups: list[list[int]]) -> Table:
    """Move the orders' own columns out of `table`. Each order is numbered as the row with its total."""
    names, totals = table.cells("Name"), table.cells("Total")

    def agreed(column: str, cells: list[Cell], group: list[int]) -> Cell:
        first = group[0]
        for index in group[1:]:
            if cells[first] == "":
                first = index
            elif cells[index] not in ("", cells[first]):
                raise Refused(
                    gettext(
                        "Rows %(first)s and %(second)s both hold order %(order)s, but differ in %(column)s: "
                        "%(one)s and %(other)s. Import one export at a time."
                    )
                    % {
                        "first": table.row_numbers[first],
                        "second": table.row_numbers[index],
                        "order": quote(names[first]),
                        "column": column,
                        "one": quote(cells[first]),
                        "other": quote(cells[index]),
                    }
                )
        return cells[first]

    columns = {"Name": [names[group[0]] for group in groups]}
    for column in _OF_THE_ORDER[1:]:
        if cells := table.columns.pop(column, None):
            columns[column] = [agreed(column, cells, group) for group in groups]
    heads = (next((index for index in group if totals[index] != ""), group[0]) for group in groups)
    return Table(LAYOUT, [table.row_numbers[index] for index in heads], columns, table.ignored)
