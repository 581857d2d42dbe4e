"""The loopback gateways, made to fail by a seeded deck and to treat each payout as its case says."""

import time
from collections.abc import Callable, Iterator, Sequence

from tests.helpers.fake_gateway import Call, FakeGateway, Fault, Refund, Reply
from tests.helpers.fake_shop import FakeShop
from tests.helpers.fake_stripe import FakeStripe

from ..deck import deal
from ..tally import Tally
from .plan import Case, Fate
from .terms import ORDER_TOTAL

TIMEOUT = 1
LEASE = 3 * TIMEOUT

_FAULTS = {
    Fault.HANG: "gateway timed out, and never acted",
    Fault.HANG_THEN_ACT: "gateway timed out, then acted",
    Fault.ACT_THEN_HANG: "gateway acted, then timed out",
    Fault.ACT_THEN_TRICKLE: "gateway acted, then answered too slowly",
    Fault.ACT_THEN_DROP: "gateway acted, then hung up",
    Fault.ERROR_BEFORE: "gateway gave 500 before acting",
    Fault.ERROR_AFTER: "gateway gave 500 after acting",
    Fault.UNAVAILABLE: "gateway gave 503",
}
_LOOK_UP_FAULT = "look-up timed out, was dropped or got 503"
_PAY_DECK = dict.fromkeys(_FAULTS, 1) | {None: 16}
_LOOK_UP_DECK = {Fault.HANG: 1, Fault.ACT_THEN_DROP: 1, Fault.UNAVAILABLE: 1, None: 27}
_FIRST_STATES = {"failed": Fault.DECLINE, "pending": Fault.PENDING}


class TroubledGateway(FakeGateway):
    def __init__(self, cases: Sequence[Case], tally: Tally, seed: int) -> None:
        super().__init__()
        self.is_calm = True
        self.declined: set[str] = set()
        """Payments. Stripe's books keep no line for a refusal."""
        self.on_booking: Callable[[Refund, Case], None] = lambda refund, case: None
        self.before_answer: Callable[[Call], None] = lambda call: None
        """Called when money has moved and the caller still waits."""
        self.hang_seconds = 2.5 * TIMEOUT  # Past the next attempt, which then meets a key in flight.
        self.chaos = lambda action: self._trouble(self.calls[-1])
        self._cases, self._tally = {case.payment_ref: case for case in cases}, tally
        self._pay_faults = deal(_PAY_DECK, f"{seed} payout faults")
        self._look_up_faults = deal(_LOOK_UP_DECK, f"{seed} look-up faults")
        self._forgets: Iterator[bool] = deal({True: 4, False: 1}, f"{seed} keys")
        self._booked: set[str] = set()
        self._found_nothing_at: dict[str, float] = {}
        tally.expect(*_FAULTS.values(), _LOOK_UP_FAULT)
        for payment_ref in self._cases:
            self.add_payment(payment_ref, ORDER_TOTAL)

    def _trouble(self, call: Call) -> Fault | None:
        if call.action == "find" and _subject(call) not in self._booked:
            self._found_nothing_at[_subject(call)] = time.monotonic()
        if call.key in self._in_flight:
            return None  # It gets 409, and its key is kept.
        if call.key in self._saved and self._may_forget(call) and next(self._forgets):
            del self._saved[call.key]
        if self.is_calm:
            return None
        is_payout = call.action == "pay"
        if fault := next(self._pay_faults if is_payout else self._look_up_faults):
            self._tally.add(_FAULTS[fault] if is_payout else _LOOK_UP_FAULT)
        return fault

    def _may_forget(self, call: Call) -> bool:
        """Not if the first request landed between this attempt's look-up and its payout.

        Only the key can prevent that double, and no real gateway forgets one so soon.
        """
        subject = _subject(call)
        is_recent = time.monotonic() - self._found_nothing_at.get(subject, -LEASE) < LEASE
        return not (is_recent and subject in self._booked)

    def _pay(self, call: Call, fault: Fault | None) -> Reply:
        case = self._cases[call.params.get("payment_intent") or call.params["payment_ref"]]
        refunds = self._payments[case.payment_ref].refunds
        before = len(refunds)
        reply = super()._pay(call, _FIRST_STATES.get(case.fate.value[0]))
        if case.fate is Fate.DECLINED:
            self.declined.add(case.payment_ref)
        elif len(refunds) > before:
            self._booked.add(_subject(call))
            if fault is None:
                self.before_answer(call)
            self.on_booking(refunds[-1], case)
        return reply


def _subject(call: Call) -> str:
    """What a payout and its look-up both name: the payment at Stripe, the key at the shop."""
    return call.params.get("payment_intent") or call.params.get("key", "")


class TroubledStripe(TroubledGateway, FakeStripe):
    url_variable = "STRIPE_API_BASE"


class TroubledShop(TroubledGateway, FakeShop):
    url_variable = "SHOP_REFUND_URL"


GATEWAYS = {"stripe": TroubledStripe, "shop": TroubledShop}
