from support.core.database import on_database_thread

from ..models import SandboxPayout
from .base import Payout


class SandboxGateway:
    """The demo's gateway. It keeps books and moves no money."""

    def pay(self, payout: Payout) -> str:
        terms = {"amount": payout.amount, "currency": payout.currency}
        row, _ = on_database_thread(SandboxPayout.objects.get_or_create, terms, key=payout.key).result()
        return str(row)

    def find(self, payout: Payout) -> str | None:
        row = on_database_thread(SandboxPayout.objects.filter(key=payout.key).first).result()
        return str(row) if row else None
