"""A model that answers from each request's content alone, so that a turn that runs again asks again."""

import json
import re
import time
from typing import Any

from tests.helpers.provider import Answer, FakeProvider, answer, hand_off, refund

from .terms import dollars

THINKING_SECONDS = 0.3  # So that kills find turns under way.
_WISH = re.compile(r"Please refund \$([\d.]+) on order (\w+)")


def wish(order: str, amount: int) -> str:
    return f"Please refund ${dollars(amount)} on order {order}."


class RefundingModel(FakeProvider):
    def __init__(self) -> None:
        super().__init__()
        self.asked_again: set[str] = set()
        """The orders for which the desk answered that the refund was already requested."""

    def next_answer(self, body: dict[str, Any], headers: object) -> Answer:
        time.sleep(THINKING_SECONDS)
        if any(tool["function"]["name"] == "transfer_to_refunds" for tool in body["tools"]):
            return hand_off("refunds")
        amount, order = _WISH.findall(json.dumps(body["messages"]))[-1]
        last = body["messages"][-1]
        if last["role"] != "tool" or "error" in (result := json.loads(last["content"])):
            return refund(order, float(amount))
        if "note" in result:
            self.asked_again.add(order)
        return answer("I have asked ", "for your refund.")
