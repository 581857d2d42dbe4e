"""Read a column of amounts as people write them: 1,234.50 or 1.234,50 €."""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_precision, get_currency_symbol
from django.utils.translation import gettext, gettext_noop

from agents_app.definitions.rewording import reworded
from support.core.errors import Refused
from support.core.money import to_minor
from support.core.sheets import Cell
from support.core.table import Table

from .conventions import Readings, settle, shared_conventions

LONGEST_AMOUNT = 50
_FIX = gettext_noop("Write it without a thousands separator, as in 1234.00.")
_SIGNED = re.compile(
    r"""(?P<before>[^\d.,]*|[^\W\d]+\.\s)
    (?P<number>(?:(?<!\w)[.,])?\d(?:[\d.,'’\s]*\d)?)  # Not kr.50, whose dot may belong to the sign.
    (?P<after>\D*)""",
    re.VERBOSE,
)
_FROM_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，", "0123456789.,")
_GROUPED = r"[1-9]\d{0,2}(?P<mark>[MARKS])(?:\d{3}(?P=mark))*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3}"  # Or lakhs.
_NUMBER_BY_DECIMAL_MARK = {
    mark: re.compile(rf"(?P<whole>\d*|{_GROUPED.replace('MARKS', marks)})(?:[{mark}](?P<fraction>\d+))?")
    for mark, marks in ((".", r",'’\s"), (",", r".'’\s"))
}
_EVERYDAY_SIGNS = {"CNY": ("元", "rmb"), "JPY": ("円",)}
# With nothing else to go by, 1.234 dinars and 1,234 yen are written as their currencies usually are.
_USUAL_MARK_BY_PRECISION = {3: ".", 0: ","}


def read_amounts(table: Table, column: str, currencies: list[str], *, required: bool) -> list[int]:
    conventions = shared_conventions(map(_readings, table.cells(column)))

    @lru_cache(maxsize=8192)
    def parse(cell: Cell, currency: str) -> int:
        if cell == "" and not required:
            return 0
        amount = cell if isinstance(cell, Decimal) else _written_amount(cell, currency, conventions)
        try:
            return to_minor(amount, currency)
        except Refused as refusal:
            raise Refused(
                gettext("cannot be used. %(reason)s") % {"reason": reworded(str(refusal))}
            ) from None

    return table.read(column, parse, currencies)


def typed_amount(text: str, currency: str) -> Decimal:
    """One amount from a form. 1,200 is read as our pages print it, and 12,50 as some keypads must type it."""
    text = text.strip()
    try:
        return _written_amount(text, currency, frozenset("."))
    except Refused:
        raise Refused(
            gettext("The amount must be a number in %(currency)s, such as 49.90.") % {"currency": currency},
            code="invalid_amount",
        ) from None


def _written_amount(cell: Cell, currency: str, conventions: frozenset[str]) -> Decimal:
    parts, readings = _parts(cell), _readings(cell)
    if not parts or not readings:
        raise Refused(
            gettext("is not an amount. Write it as in 1234.50.") if cell else gettext("is empty. Fill it in.")
        )
    if sign := (parts["before"] + parts["after"]).strip():
        _check_sign(sign, currency)
    if (
        len(conventions) > 1
        and _USUAL_MARK_BY_PRECISION.get(get_currency_precision(currency), "?") in parts[0]
    ):
        return readings["."]
    return settle(readings, conventions, _FIX)


def _parts(cell: Cell) -> re.Match[str] | None:
    if not isinstance(cell, str) or len(cell) > LONGEST_AMOUNT:
        return None
    return _SIGNED.fullmatch(cell.translate(_FROM_FULL_WIDTH))


@lru_cache(maxsize=8192)
def _readings(cell: Cell) -> Readings[Decimal]:
    parts = _parts(cell)
    return {
        mark: Decimal(
            re.sub(r"\D", "", number["whole"]) + (f".{number['fraction']}" if number["fraction"] else "")
        )
        for mark, pattern in _NUMBER_BY_DECIMAL_MARK.items()
        if parts and (number := pattern.fullmatch(parts["number"]))
    }


def _check_sign(sign: str, currency: str) -> None:
    if re.search(r"[-−(]", sign):
        raise Refused(
            gettext("has a minus sign or brackets. Write an amount of zero or more, as in 1234.50.")
        )
    if _plain(sign).replace(_plain(currency), "") not in _signs(currency):
        raise Refused(
            gettext("is not an amount in %(currency)s, the row's currency. Write it as in 1234.50.")
            % {"currency": currency}
        )


def _plain(sign: str) -> str:
    return re.sub(r"[\s.]", "", unicodedata.normalize("NFKC", sign)).casefold()


@cache
def _signs(currency: str) -> set[str]:
    """How the currency is marked abroad (US$) and at home ($)."""
    locales = [Locale("en"), Locale("en", "001")]
    with suppress(UnknownLocaleError, ValueError):
        locales.append(Locale.parse(f"und_{currency[:2]}"))  # A currency code starts with its country's.
    symbols = {_plain(get_currency_symbol(currency, locale)) for locale in locales}
    return {"", *symbols, *_EVERYDAY_SIGNS.get(currency, ())}
