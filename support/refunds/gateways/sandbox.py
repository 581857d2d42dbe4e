from collections.abc import Iterator, Mapping
from datetime import datetime
from uuid import UUID

from support.core.database import on_database_thread

from ..models import SandboxPayout
from .base import BadWebhook, Payout, Receipt


class SandboxGateway:
    """The demo's gateway. It keeps books and moves no money."""

    def accepts(self, payment_ref: str) -> bool:
        return True

    def pay(self, payout: Payout) -> Receipt:
        terms = {"amount": payout.amount, "currency": payout.currency}
        row, _ = on_database_thread(SandboxPayout.objects.get_or_create, terms, key=payout.key).result()
        return _receipt(row)

    def find(self, payout: Payout) -> Receipt | None:
        row = on_database_thread(SandboxPayout.objects.filter(key=payout.key).first).result()
        return _receipt(row) if row else None

    def receipts_since(self, start: datetime) -> Iterator[Receipt]:
        rows = SandboxPayout.objects.filter(created_at__gte=start)
        return map(_receipt, on_database_thread(lambda: list(rows)).result())

    def key_in_webhook(self, headers: Mapping[str, str], body: bytes) -> UUID | None:
        raise BadWebhook("The sandbox sends no webhooks.")


def _receipt(row: SandboxPayout) -> Receipt:
    return Receipt("paid", str(row), row.amount, row.currency, row.key)
