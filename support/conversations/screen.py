"""What one customer's screen shows, and so which frames a notice calls for.

Notices may be lost, repeated or out of order. Whatever comes, each event is sent once and in order.
"""

from typing import Any

from .customer_view import Frame

Notice = dict[str, Any]


class Screen:
    def __init__(self, cursor: int) -> None:
        self.cursor = cursor
        self.epoch = 0
        self.language = "en"
        self.owner = "agent"
        self._answered_through = 0
        self._status: Frame | None = None
        self._draft = ""
        self.draft_text = ""
        self.draft_author = ""
        self._closed_drafts: set[str] = set()

    def has_missed(self, notice: Notice) -> bool:
        return bool(notice["after"] > self.cursor)

    def conversation_changed(self, notice: Notice) -> list[Frame]:
        state = notice["state"]
        self.language = state["language"]
        frames = self._reach_epoch(state["epoch"])
        for frame in notice["frames"]:
            if frame["seq"] <= self.cursor:
                continue
            if frame["type"] == "turn.finished":
                frames += self._discard_draft()
            elif frame.get("role") == "agent":
                self._close_draft()  # The message takes its place.
            frames.append(frame)
        self.cursor = max(self.cursor, notice["through"])
        self._answered_through = max(self._answered_through, state["answered_through"])
        status = {"type": "status", "owner": state["owner"], "answering": state["turn_due"]}
        status["resolved"] = state["is_resolved"]
        if self.cursor == state["last_seq"] and status != self._status:
            self._status, self.owner = status, state["owner"]
            frames.append(status)
        return frames

    def draft_changed(self, notice: Notice) -> list[Frame]:
        is_late = notice["through"] <= self._answered_through or notice["draft"] in self._closed_drafts
        if is_late or notice["epoch"] < self.epoch:
            return []
        frames = self._reach_epoch(notice["epoch"])
        match notice["change"]:
            case "handed_off":
                frames.append({"type": "activity", "from": notice["author"], "to": notice["to"]})
            case "discarded":
                frames += self._discard_draft() if notice["draft"] == self._draft else []
                self._closed_drafts.add(notice["draft"])
            case "grew":
                if notice["draft"] != self._draft and notice["offset"] == 0:
                    frames += self._discard_draft()
                    self._draft = notice["draft"]
                # After a gap the rest would read wrongly, so the screen waits for the whole message.
                if (notice["draft"], notice["offset"]) == (self._draft, len(self.draft_text)):
                    self.draft_text, self.draft_author = self.draft_text + notice["text"], notice["author"]
                    frames.append({"type": "delta", "text": notice["text"], "author": notice["author"]})
        return frames

    def _reach_epoch(self, epoch: int) -> list[Frame]:
        if epoch <= self.epoch:
            return []
        self.epoch = epoch
        return self._discard_draft()

    def _discard_draft(self) -> list[Frame]:
        was_shown = bool(self.draft_text)
        self._close_draft()
        return [{"type": "delta.discarded"}] if was_shown else []

    def _close_draft(self) -> None:
        self._closed_drafts.add(self._draft)
        self._draft = self.draft_text = ""
