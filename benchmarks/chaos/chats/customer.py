"""One conversation: bursts of messages, dropped sockets, and a hand-back whenever it is escalated."""

import time
from collections.abc import Callable
from enum import Enum
from random import Random

from ..caller import Caller
from ..chat import Chat, Frame, new_message
from ..deck import deal
from ..tally import Tally
from ..waiting import GaveUp
from .words import question, tag, tags_in


class Mishap(Enum):
    SENT_TWICE = "client sent a message twice"
    DROPPED_SENDING = "client dropped before the echo, and sent again"
    DROPPED_READING = "client dropped while a reply streamed"


_MISHAPS = dict.fromkeys(Mishap, 1) | {None: 17}
_BURSTS = {1: 17, 2: 1, 3: 1, 5: 1}
BURST_GAP_SECONDS = 0.6
"""At most. So a later message comes now before the reply's first word, and now after it."""


class Customer:
    def __init__(self, number: int, desk: Caller, seed: int, tally: Tally | None = None) -> None:
        """It has mishaps only if it is given a tally for them."""
        self.number, self.chat = number, Chat(desk, customer=f"customer-{number}")
        self.acknowledged: list[str] = []
        self.waits: list[float] = []
        """Seconds from each burst's last echo to its answer or escalation."""
        self.escalated_at = 0.0
        self.gave_up = ""
        self._desk, self._tally, self._random = desk, tally, Random(f"{seed} pauses {number}")
        self._bursts = deal(_BURSTS, f"{seed} bursts {number}")
        self._mishaps = deal(_MISHAPS if tally else {None: 1}, f"{seed} mishaps {number}")
        self._handed_back_through = 0

    def talk(self, goes_on: Callable[[], bool], pause: float) -> None:
        """`pause` is the mean of the seconds before each burst."""
        try:
            while True:
                time.sleep(self._random.uniform(0, 2 * pause))
                if not goes_on():
                    return
                self._burst()
        except GaveUp as error:
            self.gave_up = str(error)

    def end(self) -> None:
        self.chat.until("the chat's end", lambda frame: "ends" in frame, {"type": "end"})
        self.chat.leave()

    def _burst(self) -> None:
        for position in range(next(self._bursts)):
            time.sleep(self._random.uniform(0, BURST_GAP_SECONDS) if position else 0)
            echo = self._say(next(self._mishaps))
        start = time.monotonic()
        while _is_escalation(news := self.chat.until("an answer", self._is_news)):
            self.escalated_at = time.time()
            self._hand_back(news)
            if news["seq"] > echo["seq"]:
                break
        self.waits.append(time.monotonic() - start)

    def _say(self, mishap: Mishap | None) -> Frame:
        name = tag(self.number, len(self.acknowledged) + 1)
        message = new_message(question(name))
        if mishap in (Mishap.SENT_TWICE, Mishap.DROPPED_SENDING):
            self.chat.send_once(message)
        if mishap is Mishap.DROPPED_SENDING:
            self.chat.drop()
        echo = self.chat.say(message)
        self.acknowledged.append(name)
        if mishap is Mishap.DROPPED_READING:
            self.chat.until("a reply's start", lambda frame: _streams(frame, name) or self._is_news(frame))
            self.chat.drop()
        if mishap and self._tally:
            self._tally.add(mishap.value)
        return echo

    def _is_news(self, frame: Frame) -> bool:
        if _is_escalation(frame):
            return frame["seq"] > self._handed_back_through
        return frame.get("role") == "agent" and self.acknowledged[-1] in tags_in(frame["text"])

    def _hand_back(self, escalation: Frame) -> None:
        self._handed_back_through = escalation["seq"]
        for step in ("takeover", "handback"):  # A repeat of the second, whose answer was lost, gets 409.
            self._desk.send("POST", f"/api/v1/conversations/{self.chat.id}/{step}")


def _is_escalation(frame: Frame) -> bool:
    return frame.get("role") == "system" and "will reply here" in frame["text"]


def _streams(frame: Frame, name: str) -> bool:
    return frame["type"] == "delta" and name in tags_in(frame["text"])
