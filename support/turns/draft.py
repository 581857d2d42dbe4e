"""The reply as it streams: text on the customer's screen that is not yet a message."""

from uuid import uuid4

from agents_app.runtime.values import Delta
from support.conversations.notices import group_of
from support.core.push import push

from .lease import Claim


class Draft:
    def __init__(self, claim: Claim) -> None:
        self._claim = claim
        self.begin()

    def begin(self) -> None:
        self._id, self._length, self._separator = uuid4().hex, 0, ""

    def add(self, delta: Delta) -> None:
        text = self._separator + delta.text
        # With the offset, a socket can tell a delta that is lost, repeated or out of order.
        self._push("draft.grew", text=text, author=delta.author, offset=self._length)
        self._length, self._separator = self._length + len(text), ""

    def end_message(self) -> None:
        self._separator = "\n\n" if self._length else ""

    def discard(self) -> None:
        if self._length:
            self._push("draft.discarded")
        self.begin()

    def show_handoff(self, to: str) -> None:
        self._push("draft.handed_off", to=to)

    def _push(self, kind: str, **fields: object) -> None:
        claim = self._claim
        notice = {"type": kind, "draft": self._id, "epoch": claim.epoch, "through": claim.through}
        push(group_of(claim.conversation_id), notice | fields)
