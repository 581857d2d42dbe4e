"""Amounts are whole minor units with a currency, because SQLite sums decimals as floats."""

from decimal import Decimal, InvalidOperation

from babel.numbers import format_currency, get_currency_precision, is_currency
from django.utils.translation import gettext_noop

from .errors import Refused

MAX_AMOUNT = Decimal(10) ** 12


def check_currency(code: str) -> None:
    if not is_currency(code):
        raise Refused(
            gettext_noop("“%(code)s” is not a currency code. Use its ISO 4217 code, such as USD or CNY.")
            % {"code": code}
        )


def to_minor(amount: Decimal | str, currency: str) -> int:
    """Convert exactly, or refuse. Nothing is ever rounded."""
    try:
        value = Decimal(amount)
    except InvalidOperation:
        value = Decimal("NaN")
    if not value.is_finite():
        raise Refused(gettext_noop("The amount must be a number, such as 49.90."), code="invalid_amount")
    if not 0 <= value < MAX_AMOUNT:
        raise Refused(gettext_noop("The amount is negative or far too large."), code="invalid_amount")
    places = get_currency_precision(currency)
    if value != round(value, places):
        raise Refused(
            gettext_noop("An amount in %(currency)s has at most %(places)s decimal places.")
            % {"currency": currency, "places": places},
            code="invalid_amount",
        )
    return int(value.scaleb(places))


def to_decimal(minor: int, currency: str) -> Decimal:
    return Decimal(minor).scaleb(-get_currency_precision(currency))


def plain_amount(minor: int, currency: str) -> str:
    """For programs and files: "299.00"."""
    return str(to_decimal(minor, currency))


def display_amount(minor: int, currency: str, language: str = "en") -> str:
    """For people: "CN¥299.00"."""
    return format_currency(to_decimal(minor, currency), currency, locale=language)
