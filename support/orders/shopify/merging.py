"""What an export may change in a stored order. It may be older than what is stored, and it knows less."""

from datetime import timedelta

from django.utils.translation import gettext

from support.core.errors import Refused
from support.core.money import display_amount

from ..columns import OrderRow
from ..entries import Entry
from ..models import Order

UNKNOWN_TO_SHOPIFY = frozenset({"customer_id", "carrier", "tracking_number", "eta", "delivered_at"})
_STAGES: list[str] = [Order.Status.PAID, Order.Status.SHIPPED, Order.Status.DELIVERED, Order.Status.CANCELLED]
# A spreadsheet drops seconds. Another source may have given only the day, in another time zone.
_SAME_MINUTE, _SAME_DAY = timedelta(minutes=1), timedelta(days=2)


class ShopifyEntry(Entry):
    __slots__ = ()

    def applied_to(self, stored: OrderRow) -> OrderRow:
        order = super().applied_to(stored)
        if not _is_the_same_order(stored, order):
            raise Refused(
                gettext(
                    "“%(order_id)s” is already the number of another order: %(stored)s. "
                    "The file's is %(given)s. If it is from another store, put a prefix before each Name in "
                    "the file. If the stored order is wrong, correct it in the admin."
                )
                % {"order_id": order.order_id, "stored": _described(stored), "given": _described(order)}
            )
        refunded = max(stored.refunded, order.refunded)
        return order._replace(
            email=order.email or stored.email,
            items=order.items or stored.items,
            payment_ref=stored.payment_ref or order.payment_ref,  # The gateway's own, which payouts need.
            status=max(stored.status, order.status, key=_STAGES.index),
            refunded=refunded,
            total=refunded if self.unpaid else order.total,  # That leaves nothing to refund.
        )


def _is_the_same_order(stored: OrderRow, order: OrderRow) -> bool:
    """Staff can correct an order's email in Shopify, but neither its time nor its currency."""
    is_another_buyer = stored.email and order.email and stored.email.lower() != order.email.lower()
    leeway = _SAME_MINUTE if is_another_buyer else _SAME_DAY
    return stored.currency == order.currency and abs(stored.placed_at - order.placed_at) < leeway


def _described(order: OrderRow) -> str:
    wording = (
        gettext("%(total)s, placed on %(day)s by %(email)s")
        if order.email
        else gettext("%(total)s, placed on %(day)s")
    )
    total = display_amount(order.total, order.currency)
    return wording % {"total": total, "day": f"{order.placed_at:%Y-%m-%d}", "email": order.email}
