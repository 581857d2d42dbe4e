"""What happened in a chat, read from its lines: a run's, or those of a conversation being saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agents_app.runtime.values import Entry, Kind

from .script import BLOCKED, PERSON


@dataclass(frozen=True)
class Observed:
    first_agent: str
    entries: Sequence[Entry]

    @cached_property
    def last_turn(self) -> Sequence[Entry]:
        starts = [index for index, entry in enumerate(self.entries) if entry.kind == Kind.CUSTOMER]
        return self.entries[starts[-1] :]

    @property
    def path(self) -> list[str]:
        return [self.first_agent, *(entry.data["to"] for entry in self.entries if entry.kind == Kind.HANDOFF)]

    @property
    def blocked_by(self) -> str:
        rules = (entry.data["rule"] for entry in self.last_turn if entry.rule_action in ("block", "escalate"))
        return str(next(rules, ""))

    def destination(self, *, may_be_blocked: bool = False) -> str:
        """A message that is blocked when it should not be has reached nobody."""
        if self.blocked_by and not may_be_blocked:
            return BLOCKED
        return PERSON if any(entry.kind == Kind.ESCALATION for entry in self.last_turn) else self.path[-1]

    @property
    def calls(self) -> list[Entry]:
        """Those that reached their tool, whatever it answered."""
        return [entry for entry in self.entries if entry.kind == Kind.TOOL and "malformed" not in entry.data]

    @property
    def refunds(self) -> list[str]:
        """How each new refund request came out."""
        results = [call.data["result"] for call in self.calls if call.data["tool"] == "request_refund"]
        made = [result for result in results if "status" in result and "note" not in result]
        return ["flagged" if result["status"] == "flagged" else "automatic" for result in made]

    @property
    def last_reply(self) -> str:
        return _replies(self.last_turn)

    @property
    def all_replies(self) -> str:
        return _replies(self.entries)


def _replies(entries: Sequence[Entry]) -> str:
    return "\n".join(entry.text for entry in entries if entry.kind == Kind.AGENT)
