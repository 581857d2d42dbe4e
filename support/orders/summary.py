from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC

from support.core.money import display_amount

from .changes import Change
from .columns import OrderRow
from .entries import Entry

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

    EXAMPLE_HEADINGS = ("Order", "Customer", "Status", "Total", "Refunded", "Placed", "Items")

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
            placed = f"{after.placed_at.astimezone(UTC):%d %b %Y %H:%M} UTC"
            self.examples.append(
                [after.order_id, after.customer_id, after.status, *amounts, placed, after.items[:300]]
            )

    @property
    def left_out_count(self) -> int:
        return sum(self.left_out.values())

    @property
    def counts(self) -> str:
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
                "The file has no Refunded Amount column, so a part refund may be missed and paid again. "
                "Export the orders with that column if you can."
            )
        if self.left_out:
            reasons = ", ".join(f"{count:,} {word}" for word, count in sorted(self.left_out.items()))
            warnings.append(f"Left out, since they are not paid: {reasons}. Import them again once they are.")
        if self.no_longer_paid:
            warnings.append(
                f"Stored earlier, but not paid according to this file: {self.no_longer_paid:,}. "
                "Nothing can be refunded on them until a later import says that they are paid."
            )
        if self.less_refunded:
            warnings.append(
                f"Less refunded than is stored: {self.less_refunded:,}. If the file is older than what is "
                "stored, that money could be refunded again."
            )
        return warnings
