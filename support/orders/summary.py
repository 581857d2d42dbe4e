from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC

from django.utils.formats import date_format
from django.utils.translation import gettext, gettext_noop, pgettext

from agents_app.wording import listed
from support.core.money import display_amount

from .changes import Change
from .columns import OrderRow
from .entries import Entry
from .models import Order

EXAMPLES = 5


@dataclass
class Summary:
    """What an import did or would do. It is stored as JSON."""

    layout: str = ""
    ignored_columns: list[str] = field(default_factory=list)
    lacks_refunds: bool = False
    """A Shopify order can be partly refunded and still be called paid."""
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    left_out: dict[str, int] = field(default_factory=dict)
    """Orders that are not paid, by the shop's word for them."""
    no_longer_paid: int = 0
    """Stored orders that the file says are not paid. They are among the updated or the unchanged."""
    less_refunded: int = 0
    """Stored orders on which more can be refunded afterwards, as after an older file."""
    totals: dict[str, list[int]] = field(default_factory=dict)
    """For each currency: orders, their total, and what the shop has refunded of it."""
    examples: list[list[str]] = field(default_factory=list)
    """The file's first orders, as they are understood."""

    EXAMPLE_HEADINGS = (
        gettext_noop("Order"),
        gettext_noop("Customer"),
        gettext_noop("Status"),
        gettext_noop("Total"),
        gettext_noop("Refunded"),
        gettext_noop("Placed"),
        gettext_noop("Items"),
    )

    def count(self, changes: Iterable[Change]) -> None:
        for change in changes:
            self._count(*change)

    def _count(self, entry: Entry, before: OrderRow | None, after: OrderRow | None) -> None:
        if after is None:
            self.left_out[entry.unpaid] = self.left_out.get(entry.unpaid, 0) + 1
            return
        self.created += before is None
        self.updated += before not in (None, after)
        self.unchanged += before == after
        self.no_longer_paid += bool(entry.unpaid)
        self.less_refunded += before is not None and after.refunded < before.refunded
        orders, total, refunded = self.totals.get(after.currency, (0, 0, 0))
        self.totals[after.currency] = [orders + 1, total + after.total, refunded + after.refunded]
        if len(self.examples) < EXAMPLES:
            amounts = (display_amount(amount, after.currency) for amount in (after.total, after.refunded))
            placed = (
                date_format(after.placed_at.astimezone(UTC), pgettext("date format", "d M Y H:i")) + " UTC"
            )
            status = Order.Status(after.status).label.lower()
            self.examples.append(
                [after.order_id, after.customer_id, status, *amounts, placed, after.items[:300]]
            )

    @property
    def left_out_count(self) -> int:
        return sum(self.left_out.values())

    @property
    def counts(self) -> str:
        """In English, for the audit log and the command."""
        others = {"unchanged": self.unchanged, "left out": self.left_out_count}
        extra = "".join(f", {count:,} {word}" for word, count in others.items() if count)
        return f"{self.created:,} created, {self.updated:,} updated{extra}"

    @property
    def shown_totals(self) -> list[tuple[str, str, str, str]]:
        return [
            (code, f"{orders:,}", display_amount(total, code), display_amount(refunded, code))
            for code, (orders, total, refunded) in sorted(self.totals.items())
        ]

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if self.lacks_refunds:
            warnings.append(
                gettext(
                    "The file has no Refunded Amount column, so a part refund may be missed and paid again. "
                    "Export the orders with that column if you can."
                )
            )
        if self.left_out:
            reasons = listed(f"{count:,} {word}" for word, count in sorted(self.left_out.items()))
            warnings.append(
                gettext("Left out, since they are not paid: %(reasons)s. Import them again once they are.")
                % {"reasons": reasons}
            )
        if self.no_longer_paid:
            warnings.append(
                gettext(
                    "Stored earlier, but not paid according to this file: %(no_longer_paid)s. "
                    "Nothing can be refunded on them until a later import says that they are paid."
                )
                % {"no_longer_paid": f"{self.no_longer_paid:,}"}
            )
        if self.less_refunded:
            warnings.append(
                gettext(
                    "Less refunded than is stored: %(less_refunded)s. "
                    "If the file is older than what is stored, that money could be refunded again."
                )
                % {"less_refunded": f"{self.less_refunded:,}"}
            )
        return warnings
