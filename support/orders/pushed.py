"""Store orders that a shop sends one by one, as rows of the plain layout that may leave fields out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal

from support.core.errors import Refused
from support.core.sheets import Cell
from support.core.table import Table, quote

from .columns import COLUMNS, LAYOUT, REQUIRED, OrderRow
from .defusing import keep_apostrophe
from .entries import Entry
from .plain import read_orders
from .stored import as_text, stored_orders
from .storing import store, writing_orders
from .summary import Summary

WAIT_MS = 2000  # Requests that waited out a long import would use up the process's connections.

Fields = Mapping[str, str | Decimal]


def upsert_orders(sent: Sequence[Fields]) -> Summary:
    """Store all or none. Each has an `order_id`; a field that it lacks keeps its stored value."""
    numbers = [str(fields["order_id"]) for fields in sent]
    if repeated := [number for number, count in Counter(numbers).items() if count > 1]:
        raise Refused(f"Order {quote(repeated[0])} is in the batch more than once. Send it once.")
    summary = Summary()
    with writing_orders(wait_ms=WAIT_MS):
        stored = stored_orders(numbers, lock=True)
        rows = [_completed(fields, stored.get(number)) for number, fields in zip(numbers, sent, strict=True)]
        columns = {name: [_cell(row.get(name, "")) for row in rows] for name in COLUMNS}
        table = Table(LAYOUT, range(len(rows)), columns, [], lambda at: f"Order {quote(numbers[at])}")
        kept = (frozenset(COLUMNS).difference(fields) for fields in sent)
        store(list(map(Entry, read_orders(table), kept)), summary)
    return summary


def _completed(fields: Fields, stored: OrderRow | None) -> Fields:
    """Fill in from the stored order what no row can be read without."""
    known: dict[str, str | Decimal] = {"email": ""}
    if stored:
        text = as_text(stored)
        known |= {name: text[name] for name in REQUIRED if name not in ("email", "total")}
        if str(fields.get("currency", stored.currency)).upper() == stored.currency:
            known["total"] = Decimal(text["total"])
    if missing := [name for name in REQUIRED if name not in known and name not in fields]:
        cause = "changes its currency" if stored else "is new"
        raise Refused(f"Order {quote(fields['order_id'])} {cause}, so it also needs {', '.join(missing)}.")
    return {**known, **fields}


def _cell(value: str | Decimal) -> Cell:
    return keep_apostrophe(value) if isinstance(value, str) else value
