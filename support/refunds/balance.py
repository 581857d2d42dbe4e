"""What is left to refund on an order."""

from collections.abc import Collection
from operator import attrgetter

from django.utils.translation import gettext_noop

from support.core.errors import Refused
from support.core.money import display_amount
from support.orders.models import Order

from .models import COUNTED, SENT, Refund


def gone_out(refunds: Collection[Refund]) -> list[Refund]:
    """Not one that finance has yet to pay by hand."""
    return [row for row in refunds if row.status in SENT and row.sent_at]


def refunded_elsewhere(order: Order, refunds: Collection[Refund]) -> int:
    """The shop's figure, less those of our payouts that it includes.

    The shop learns of them in order, and each can be only in what the figure has risen by since it was sent.
    """
    elsewhere = room = order.refunded
    for refund in sorted(gone_out(refunds), key=attrgetter("sent_at")):
        room = min(room, order.refunded - refund.refunded_before) - refund.amount
        if room < 0:
            break
        elsewhere -= refund.amount
    return elsewhere


def counted(refunds: Collection[Refund]) -> int:
    return sum(row.amount for row in refunds if row.status in COUNTED)


def spoken_for(order: Order, refunds: Collection[Refund]) -> int:
    """All that has been refunded or is on its way, here and elsewhere."""
    return refunded_elsewhere(order, refunds) + counted(refunds)


def refundable(order: Order, refunds: Collection[Refund]) -> int:
    return max(0, order.total - spoken_for(order, refunds))


def check_balance(order: Order, others: Collection[Refund], amount: int) -> None:
    if amount > (left := refundable(order, others)):
        message = gettext_noop("Only %(amount)s is left to refund on this order.")
        raise Refused(message % {"amount": display_amount(left, order.currency)}, code="over_balance")
