"""Release a reply piece by piece, and only the part that no later text can make unsafe."""

import re
import time
from collections.abc import Collection, Sequence

from agents_app.guardrails.folding import fold
from agents_app.guardrails.keywords import MARKS
from agents_app.guardrails.masking import mask, without_open_number
from agents_app.spec.rules import RuleSpec

from .history import NOTE

PACE_SECONDS = 0.08  # A push for every token would cost more than the turn itself.

# Servers without a reasoning parser put the model's thoughts at the start of its text.
_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


def reply_text(raw: str, spared: Collection[str]) -> str:
    return mask(_THOUGHTS.sub("", raw), spared).strip()


def _can_hold_text_back(rule: RuleSpec) -> bool:
    if rule.kind == "condition":  # It is about a structured output, which never streams.
        return False
    # A judge that only flags may still fail, and an unchecked reply is not sent.
    return rule.action != "flag" or rule.kind == "judge"


class ReplyStream:
    def __init__(self, rules: Sequence[RuleSpec], spared: Collection[str]) -> None:
        self._rules = list(filter(_can_hold_text_back, rules))
        self._spared = spared
        reaches = [rule.reach for rule in self._rules]
        self._needs_whole_reply = None in reaches
        self._holdback = max(filter(None, reaches), default=0)
        self._next_release = 0.0
        self.raw = ""
        self.released = ""

    def add(self, piece: str) -> str:
        """Take the model's next piece, and return what may now be shown."""
        self.raw += piece
        if self._needs_whole_reply or time.monotonic() < self._next_release:
            return ""
        fresh = self._safe_text()[len(self.released) :]
        if fresh or len(self.raw) > 200:  # Short of that, the first word is worth every look.
            self._next_release = time.monotonic() + PACE_SECONDS
        self.released += fresh
        return fresh

    def _safe_text(self) -> str:
        if "<think>".startswith(self.raw.lstrip()):
            return ""
        # The last character may be half of a surrogate pair.
        text = reply_text(without_open_number(self.raw), self._spared).removesuffix("\ufffd")
        if NOTE in text or any(rule.find(text, self._spared) is not None for rule in self._rules):
            return ""  # Not yet a verdict: the word may go on, and the whole reply is checked at its end.
        held = self._holdback
        while held < len(text) and len(fold(text[len(text) - held :]).translate(MARKS)) < self._holdback:
            held *= 2  # Spaces, marks and invisible characters must not use up the margin.
        return text[: max(0, len(text) - held)]
