"""The reply as it streams: text on the customer's screen that is not yet a message."""

from uuid import uuid4

from agents_app.runtime.values import Delta, Entry
from support.conversations.notices import group_of
from support.core.push import push

from .lease import Claim


class Draft:
    def __init__(self, claim: Claim) -> None:
        self._claim = claim
        self.begin()

    def begin(self) -> None:
        """Start afresh, because the text so far has been stored or discarded."""
        self._id, self._length, self._separator = uuid4().hex, 0, ""

    def add(self, delta: Delta) -> None:
        text = self._separator + delta.text
        # With the offset, a socket can tell a delta that is lost, repeated or out of order.
        self._push("grew", text=text, author=delta.author, offset=self._length)
        self._length, self._separator = self._length + len(text), ""

    def end_message(self) -> None:
        self._separator = "\n\n" if self._length else ""

    def discard(self) -> None:
        if self._length:
            self._push("discarded")
        self.begin()

    def show_handoff(self, handoff: Entry) -> None:
        self._push("handed_off", author=handoff.author, to=handoff.data["to_name"])

    def _push(self, change: str, **fields: object) -> None:
        claim = self._claim
        notice = {"type": "draft.changed", "change": change, "draft": self._id}
        push(
            group_of(claim.conversation_id),
            notice | {"epoch": claim.epoch, "through": claim.through} | fields,
        )
