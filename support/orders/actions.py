"""Import a file of orders, or say what importing it would do."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from django.utils.translation import gettext

from agents_app.guardrails.masking import mask
from support.accounts.actions import audit
from support.core.errors import Refused
from support.core.table import Progress, read_table

from .columns import LAYOUT
from .entries import Entry
from .models import OrderImport
from .plain import read_plain
from .shopify.customers import match_customers
from .shopify.layout import LAYOUT as SHOPIFY_LAYOUT
from .shopify.reading import read_shopify
from .storing import compare, store, writing_orders
from .summary import Summary

MAX_FILE_MIB = 100


def preview_orders(file: BinaryIO, name: str, progress: Progress) -> Summary:
    with _refusing(gettext("%(name)s cannot be imported.") % {"name": name}):
        entries, summary = _read(file, progress)
        compare(entries, summary, progress)
    return summary


def import_orders(
    file: BinaryIO,
    source: OrderImport,
    progress: Progress,
    before_commit: Callable[[Summary], None] = lambda summary: None,
) -> Summary:
    """Store every order of a CSV or xlsx file, or none. `source` need not be saved."""
    with _refusing(gettext("Nothing was imported from %(name)s.") % {"name": source.name}):
        entries, summary = _read(file, progress)
        with writing_orders():
            store(entries, summary, progress)
            audit(
                "orders.imported",
                source,
                actor=source.uploaded_by,
                file=mask(source.name),
                orders=summary.counts,
            )
            before_commit(summary)
    return summary


def _read(file: BinaryIO, progress: Progress) -> tuple[list[Entry], Summary]:
    table = read_table(file, LAYOUT, SHOPIFY_LAYOUT, progress=progress, max_mib=MAX_FILE_MIB)
    if table.layout is LAYOUT:
        return read_plain(table), Summary("plain", table.ignored)
    summary = Summary("Shopify", table.ignored, lacks_refunds="Refunded Amount" not in table.columns)
    entries = read_shopify(table)
    match_customers(entries)
    return entries, summary


@contextmanager
def _refusing(headline: str) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise Refused(f"{headline}\n{refusal}") from None
