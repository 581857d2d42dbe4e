from dataclasses import dataclass

from .columns import OrderRow


@dataclass(slots=True)
class Entry:
    """What a file or an API call says of one order."""

    order: OrderRow
    kept: frozenset[str]
    """The fields that it is silent on, so that a stored order keeps them."""
    row: int | None = None
    """Where a file has it."""
    customer_name: str = ""
    """For a customer who is new."""
    unpaid: str = ""
    """The shop's word for an order whose money it does not have."""

    def applied_to(self, stored: OrderRow) -> OrderRow:
        return self.order._replace(**{name: getattr(stored, name) for name in self.kept})
