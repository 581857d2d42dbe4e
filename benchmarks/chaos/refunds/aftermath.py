"""What the gateway does once it has booked a payout: changes its state, and sends webhooks or fails to."""

import threading
import time

from tests.helpers.fake_gateway import FakeGateway, Refund

from ..caller import Caller
from ..tally import Tally
from .plan import Case, Fate, Webhooks

_FAULTS = {
    Webhooks.TWICE: "webhooks sent twice",
    Webhooks.OUT_OF_ORDER: "webhooks sent out of order",
    Webhooks.NEVER: "webhooks never sent",
}
_SILENT_FAILURE = "paid refund failed with no webhook"


class Aftermath:
    def __init__(self, gateway: FakeGateway, url: str, name: str, tally: Tally) -> None:
        self._gateway, self._tally = gateway, tally
        self._caller, self._path = Caller(url), f"/api/v1/webhooks/{name}"
        self._to_fail_silently: list[Refund] = []
        self._threads: list[threading.Thread] = []
        self.refusals: list[str] = []
        tally.expect(*_FAULTS.values(), _SILENT_FAILURE)

    @property
    def is_over(self) -> bool:
        return not any(thread.is_alive() for thread in self._threads)

    def follow(self, refund: Refund, case: Case) -> None:
        thread = threading.Thread(target=self._play, args=[refund, case], daemon=True)
        thread.start()
        self._threads.append(thread)

    def fail_silently(self) -> None:
        """Kept for last, when the ledger has them as paid and nothing but a comparison can find them."""
        for refund in self._to_fail_silently:
            self._gateway.set_state(refund, "failed")
            self._tally.add(_SILENT_FAILURE)

    def _play(self, refund: Refund, case: Case) -> None:
        if (case.fate, case.webhooks) == (Fate.FAILS_LATE, Webhooks.NEVER):
            self._to_fail_silently.append(refund)
            return
        held_back = []
        for step, state in enumerate(case.fate.value):
            time.sleep(step * case.changes_after)
            self._gateway.set_state(refund, state)
            _, body = self._gateway.webhook(refund)
            if case.webhooks is Webhooks.OUT_OF_ORDER:
                held_back.append(body)
            for _ in range({Webhooks.ONCE: 1, Webhooks.TWICE: 2}.get(case.webhooks, 0)):
                self._deliver(body)
        for body in reversed(held_back):
            self._deliver(body)
        if case.webhooks in _FAULTS:
            self._tally.add(_FAULTS[case.webhooks])

    def _deliver(self, body: bytes) -> None:
        headers, _ = self._gateway.sign(body)
        response = self._caller.send("POST", self._path, headers=headers, content=body)
        if not response.is_success:
            self.refusals.append(f"{response.status_code} {response.text}")
