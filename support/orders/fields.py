"""Check the cells that hold an order's IDs and short texts."""

import re
from datetime import datetime
from decimal import Decimal
from functools import cache, lru_cache, partial

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext, gettext_noop

from support.conversations.models import MAX_EXTERNAL_ID
from support.core.errors import Refused
from support.core.money import check_currency
from support.core.sheets import EXCEL_DIGITS, Cell
from support.core.table import Table

from .defusing import restore
from .models import Order

_EMPTY = gettext_noop("is empty. Fill it in, or delete the row if it is not an order.")
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")


def longest(field: str) -> int:
    length: int = getattr(Order._meta.get_field(field), "max_length")  # noqa: B009
    return length


def read_references(table: Table, column: str, length: int, *, required: bool = False) -> list[str]:
    return table.read(column, partial(reference, length=length, required=required))


def reference(cell: Cell, *, length: int, required: bool = False) -> str:
    if cell == "" and required:
        raise Refused(gettext(_EMPTY))
    if _was_mangled(cell):
        raise Refused(
            gettext("was changed by a spreadsheet. Format the column as text, and enter the value again.")
        )
    return line(cell, length=length)


def _was_mangled(cell: Cell) -> bool:
    """Spreadsheets make a date of 3-12, drop the zero of 7.10, and round long numbers."""
    if isinstance(cell, Decimal):
        return not (cell.is_finite() and abs(cell) < 10**EXCEL_DIGITS and cell == int(cell))
    return isinstance(cell, datetime) or bool(_SCIENTIFIC.fullmatch(str(cell)))


def line(cell: Cell, *, length: int) -> str:
    text = restore(str(cell))
    if len(text) > length:
        raise Refused(gettext("is too long. Shorten it to %(length)s characters.") % {"length": length})
    if _CONTROL_CHARACTER.search(text):
        raise Refused(gettext("holds a line break or another control character. Remove it."))
    return text


def read_emails(table: Table, column: str) -> list[str]:
    return table.read(column, lru_cache(_email))


def _email(cell: Cell) -> str:
    if email := line(cell, length=MAX_EXTERNAL_ID):  # It may have to serve as the customer's ID.
        try:
            validate_email(email)
        except ValidationError:
            raise Refused(gettext("is not an email address. Correct it, or leave it empty.")) from None
    return email


@cache  # Only the few valid codes are kept, since the others raise.
def currency_code(cell: Cell) -> str:
    code = str(cell).upper()
    try:
        check_currency(code)
    except Refused:
        raise Refused(
            gettext("must be a currency code, such as USD or CNY.") if code else gettext(_EMPTY)
        ) from None
    return code
