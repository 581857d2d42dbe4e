"""The ledger as a sheet for finance."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from typing import Any, BinaryIO

from django.utils.translation import gettext as _

from support.core.errors import Refused
from support.core.money import to_decimal
from support.core.spreadsheets import Cell, write_sheet

from .models import Refund

_COLUMNS = {
    "refund_id": "pk",
    "created_at": "created_at",
    "order_id": "order__number",
    "customer_id": "order__customer__external_id",
    "amount": "amount",
    "asked": "approval__asked",
    "currency": "currency",
    "status": "status",
    "status_since": "moved_at",
    "sent_at": "sent_at",
    "raised_by": "raised_by__username",
    "first_approver": "approval__first_approver__username",
    "decided_by": "approval__decided_by__username",
    "flags": "approval__reasons",
    "reason": "reason",
    "note": "approval__note",
    "gateway": "gateway",
    "payment_ref": "payment_ref",
    "reference": "reference",
    "problem": "problem",
    "conversation_id": "conversation",
}


def export_ledger(
    output: BinaryIO, form: str, first: date | None, last: date | None, *, by_payout: bool
) -> None:
    """The rows that were created on these days, or sent on them. Days are in UTC."""
    if first and last and first > last:
        raise Refused(_("The first day is after the last."))
    moment = "sent_at" if by_payout else "created_at"
    span = (
        datetime.combine(first or date.min, time.min, UTC),
        datetime.combine(last or date.max, time.max, UTC),
    )
    refunds = Refund.objects.filter(**{f"{moment}__range": span}).order_by(moment)
    write_sheet(output, form, list(_COLUMNS), _rows(refunds.values_list(*_COLUMNS.values()).iterator()))


def _rows(stored: Iterator[tuple[Any, ...]]) -> Iterator[list[Cell]]:
    for values in stored:
        row = dict(zip(_COLUMNS, values, strict=True))
        if row["asked"] is None:
            row |= {"asked": row["amount"], "decided_by": "(policy)"}
        row |= {name: to_decimal(row[name], row["currency"]) for name in ("amount", "asked")}
        row |= {name: str(row[name]) for name in ("refund_id", "conversation_id")}
        row["flags"] = " ".join(row["flags"] or ())
        yield ["" if value is None else value for value in row.values()]
