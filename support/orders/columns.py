"""The columns of an orders file, and one checked row of it."""

from datetime import date, datetime
from typing import NamedTuple

from django.utils.translation import gettext_noop

from support.core.table import Layout


class OrderRow(NamedTuple):
    """Amounts are in minor units. `customer_id` is the shop's own ID, not our primary key."""

    order_id: str
    customer_id: str
    email: str
    status: str
    total: int
    currency: str
    placed_at: datetime
    items: str = ""
    payment_ref: str = ""
    refunded: int = 0
    carrier: str = ""
    tracking_number: str = ""
    eta: date | None = None
    delivered_at: datetime | None = None


COLUMNS = OrderRow._fields
REQUIRED = COLUMNS[: COLUMNS.index("items")]
OPTIONAL = COLUMNS[len(REQUIRED) :]
_OTHER_HEADINGS = {
    "refunded": ("refunded amount", "amount refunded", "refunded by the shop"),
    "payment_ref": ("payment reference",),
}
LAYOUT = Layout(
    gettext_noop("orders"), dict.fromkeys(COLUMNS, ()) | _OTHER_HEADINGS, REQUIRED, max_rows=200_000
)
