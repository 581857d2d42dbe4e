"""One case played out: the customer asks, staff decide, and the customer waits to be told."""

import time
from functools import partial

from ..caller import Caller
from ..chat import Chat, Frame, new_message
from ..crowd import all_at_once
from ..waiting import GaveUp
from .evidence import Request
from .model import wish
from .plan import UNPAID, Case, Route
from .staff import Staff
from .terms import PEOPLE, SERVICE_ACCOUNT


class Visit:
    def __init__(self, case: Case, shop: Caller, staff: Staff) -> None:
        self.case, self.request = case, Request(case.order, case.amount)
        self.seconds_to_answer: float | None = None
        self._shop, self._staff = shop, staff
        self._chat: Chat | None = None

    def __call__(self) -> None:
        time.sleep(self.case.arrives_after)
        try:
            self._chat = Chat(self._shop, customer=self.case.order)
            self._ask(self._chat)
        except GaveUp as error:
            self.request.gave_up = str(error)
        finally:
            if self._chat:
                self._chat.leave()

    def come_back(self) -> None:
        if self._chat:
            self._chat.catch_up()
            self.request.heard = [each["refund_status"] for each in self._chat.frames if "refund" in each]

    def _ask(self, chat: Chat) -> None:
        chat.say(new_message(wish(self.case.order, self.case.amount)))
        acknowledged_at = time.monotonic()
        news = chat.until("the desk's answer", lambda frame: "refund" in frame or _ends_turn(frame))
        self.seconds_to_answer = time.monotonic() - acknowledged_at
        if "refund" not in news:
            return
        if news["refund_status"] == "flagged":
            self._decide(chat, news["refund"])
        chat.until("the turn's end", _ends_turn)
        if self.case.route not in UNPAID:
            chat.until("the payout", lambda frame: frame.get("refund_status") in ("paid", "failed"))

    def _decide(self, chat: Chat, refund_id: str) -> None:
        amount, (first, second) = self.case.amount, PEOPLE
        decide = partial(self._staff.decide, self.request, refund_id)
        approve = partial(decide, "approve", amount=amount)
        anyone = first if amount % 2 else SERVICE_ACCOUNT  # Half by each door.
        match self.case.route:
            case Route.APPROVED:
                approve(anyone)
            case Route.APPROVED_TWICE_AT_ONCE:
                all_at_once([partial(approve, anyone), partial(approve, second if amount % 2 else anyone)])
            case Route.LOWERED:
                approve(anyone, amount=amount * 2 // 3)
            case Route.REJECTED:
                decide("reject", anyone, amount)
            case Route.WITHDRAWN:
                self.request.note("withdraw", "the customer", amount)
                frame = {"type": "withdraw", "refund": refund_id}
                chat.until("the withdrawal", lambda each: each.get("refund_status") == "withdrawn", frame)
            case Route.TWO_APPROVERS:
                all_at_once([partial(approve, first), partial(approve, second)])
            case Route.ONE_OF_TWO_APPROVERS:
                for by in (first, first, SERVICE_ACCOUNT):  # Neither of the last two may count.
                    approve(by)


def _ends_turn(frame: Frame) -> bool:
    return frame["type"] == "turn.finished"
