"""Stripe's unit is not always ours: it counts ISK, UGX, HUF, IDR, COP and others in hundredths."""

from decimal import Decimal
from math import ceil

from babel.numbers import get_currency_precision
from django.utils.translation import gettext_noop

from support.core.money import to_decimal

from .base import Declined

# From docs.stripe.com/currencies, which lists UGX as having no decimals and then makes it an exception.
NO_DECIMALS = {
    "BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF",
}  # fmt: skip
THREE_DECIMALS = {"BHD", "JOD", "KWD", "OMR", "TND"}


def to_stripe(minor: int, currency: str) -> int:
    amount = to_decimal(minor, currency).scaleb(_places(currency))
    if amount != int(amount):
        raise Declined(
            gettext_noop("Stripe cannot refund so small a fraction of %(currency)s. Round the amount.")
            % {"currency": currency}
        )
    return int(amount)


def from_stripe(amount: int, currency: str) -> int:
    """Rounds up what we cannot count, such as HUF 10.45, so that no refund is understated."""
    return ceil(Decimal(amount).scaleb(get_currency_precision(currency) - _places(currency)))


def _places(currency: str) -> int:
    return 0 if currency in NO_DECIMALS else 3 if currency in THREE_DECIMALS else 2
