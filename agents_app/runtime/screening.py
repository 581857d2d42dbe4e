"""Apply guardrail rules, and record what they find."""

from collections.abc import Iterable

from agents_app.spec.team import RuleSpec

from .state import TurnState
from .values import Entry, Escalation, Kind


def screen_messages(turn: TurnState, messages: Iterable[Entry], rules: list[RuleSpec]) -> bool:
    """Block each message that breaks a rule, and return whether any did."""
    refused_by: list[RuleSpec] = []
    any_blocked = False
    for message in messages:
        if rule := _first_broken(turn, rules, message.text, f"message {message.seq}"):
            any_blocked = True
            turn.record(Kind.GUARDRAIL, rule=rule.name, stage="input", message=message.seq)
            # A message that an operator has answered is only kept from the model.
            if message.seq > turn.answered_through and rule not in refused_by:
                refused_by.append(rule)
                _act(turn, rule, refuses=message.seq)
    return any_blocked


def screen_reply(turn: TurnState, text: str) -> RuleSpec | None:
    return _first_broken(turn, turn.spec.rules_for(turn.agent, "output"), text, "the reply")


def withhold_reply(turn: TurnState, text: str, rule: RuleSpec) -> None:
    turn.record(Kind.GUARDRAIL, text, rule=rule.name, stage="output")
    _act(turn, rule)


def _first_broken(turn: TurnState, rules: list[RuleSpec], text: str, subject: str) -> RuleSpec | None:
    for rule in rules:
        step = turn.start_step("rule", rule.name, subject)
        term = rule.find(text)
        step.end("passed" if term is None else f"matched “{term}”", ok=term is None)
        if term is not None:
            return rule
    return None


def _act(turn: TurnState, rule: RuleSpec, **marks: int) -> None:
    if rule.action == "escalate":
        turn.escalate(Escalation(f"The guardrail rule “{rule.name}” matched."))
    else:
        turn.record(Kind.AGENT, rule.reply_in(turn.context.language), rule=rule.name, **marks)
