"""Apply guardrail rules, and record what they find."""

from agents_app.spec.team import AgentSpec, RuleSpec

from .history import messages_handed_over
from .state import TurnState
from .values import Entry, Escalation, Kind


def screen_new_messages(turn: TurnState, screened_through: int) -> None:
    messages = [
        entry for entry in turn.entries if entry.kind == Kind.CUSTOMER and entry.seq > screened_through
    ]
    blocked = _block(turn, messages, turn.spec.rules_for(turn.agent, "input"))
    # A message that an operator has answered is only kept from the model.
    _refuse(turn, [(seq, rule) for seq, rule in blocked if seq > turn.answered_through])


def admits_handoff(turn: TurnState, target: AgentSpec) -> bool:
    """Run the target's own rules on all that it would read."""
    messages = messages_handed_over(turn.entries, turn.answered_through)
    blocked = _block(turn, messages, [rule for rule in target.rules if rule.stage == "input"])
    _refuse(turn, blocked)
    return not blocked


def _block(turn: TurnState, messages: list[Entry], rules: list[RuleSpec]) -> list[tuple[int, RuleSpec]]:
    blocked = []
    for message in messages:
        if rule := _first_broken(turn, rules, message.text, f"message {message.seq}"):
            turn.record(Kind.GUARDRAIL, rule=rule.name, stage="input", message=message.seq)
            blocked.append((message.seq, rule))
    return blocked


def _refuse(turn: TurnState, blocked: list[tuple[int, RuleSpec]]) -> None:
    """Each rule acts once, however many messages broke it."""
    for rule, seq in {rule: seq for seq, rule in blocked}.items():
        _act(turn, rule, refuses=seq)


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
