from .base import Payout


class ManualGateway:
    """Sends nothing. Finance pays outside Switchboard, and records the reference in the console."""

    def pay(self, payout: Payout) -> None:
        return None

    def find(self, payout: Payout) -> None:
        return None
