"""Apply guardrail rules, and record what they find."""

import asyncio
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from agents_app.spec.rules import RuleSpec
from agents_app.spec.team import AgentSpec
from agents_app.wording import gettext_noop

from .checks import Subject, applies, check
from .failover import ProvidersFailed
from .history import customer_messages, map_strings
from .state import Halt, TurnState
from .values import Entry, Escalation, Kind

logger = logging.getLogger(__name__)

FAILED = "failed"


@dataclass
class Verdict:
    subject: Subject
    """As the masking rules have left it."""
    broken: RuleSpec | None = None
    """A rule that blocks or escalates."""
    unchecked: RuleSpec | None = None


async def screen(turn: TurnState, rules: Iterable[RuleSpec], subject: Subject) -> Verdict:
    """Plain rules read the subject as it came. Judges come last, all at once, and read it masked."""
    rules = [rule for rule in rules if applies(rule, subject)]
    plain = sorted((rule for rule in rules if rule.kind != "judge"), key=lambda rule: rule.action != "mask")
    verdict = Verdict(subject)
    for rule in plain:
        _apply(turn, rule, await _action_of(turn, rule, subject), verdict)
        if verdict.broken:
            return verdict
    if judges := [rule for rule in rules if rule.kind == "judge"]:
        actions = await asyncio.gather(*(_action_of(turn, rule, verdict.subject) for rule in judges))
        for rule, action in zip(judges, actions, strict=True):
            _apply(turn, rule, action, verdict)
    return verdict


async def _action_of(turn: TurnState, rule: RuleSpec, subject: Subject) -> str:
    step = turn.start_step("rule", rule.name, subject.label)
    try:
        finding = await check(turn, rule, subject)
    except Exception as error:
        is_expected = isinstance(error, ProvidersFailed | ValueError | TimeoutError)
        cause = (str(error) or "it took too long") if is_expected else "an internal error"
        logger.error(
            "The guardrail rule “%s” could not check: %s", rule.name, cause, exc_info=not is_expected
        )
        step.end(f"could not check: {cause}", ok=False)
        return FAILED
    step.end(finding.summary if finding else "passed", ok=not finding)
    step.error = finding.reason if finding else ""
    return rule.action if finding else ""


def _apply(turn: TurnState, rule: RuleSpec, action: str, verdict: Verdict) -> None:
    subject = verdict.subject
    if not action:
        return
    if action == "mask":
        text, data = map_strings([subject.text, subject.data], lambda text: rule.masked(text, turn.spared))
        verdict.subject = replace(subject, text=text, data=data)
    elif action == FAILED:
        verdict.unchecked = rule
    elif rule.withholds:
        verdict.broken = verdict.broken or rule
    about = {"message": subject.message.seq} if subject.message else {}
    about |= {"tool": subject.tool} if subject.tool else {}  # type: ignore[dict-item]
    # Staff can read what was withheld. A customer's message is in the transcript already.
    withheld = subject.text if action not in ("mask", "flag") and not subject.message else ""
    turn.record(Kind.GUARDRAIL, withheld, rule=rule.name, stage=rule.stage, action=action, **about)


def act(turn: TurnState, rule: RuleSpec, **marks: int) -> None:
    """Do what a broken rule asks, and stop the agents."""
    if rule.action == "escalate":
        turn.escalate(
            Escalation(
                gettext_noop("The guardrail rule “%(rule)s” matched.") % {"rule": rule.name}, is_demanded=True
            )
        )
    else:
        turn.record(Kind.AGENT, rule.reply_in(turn.context.language), rule=rule.name, **marks)
        turn.stop = Halt()


async def screen_new_messages(turn: TurnState) -> None:
    messages = [
        entry for entry in turn.entries if entry.kind == Kind.CUSTOMER and entry.seq > turn.screened_through
    ]
    rules = turn.spec.rules_for(turn.agent, "input")
    # Side by side, so that no message waits for another's judge before it meets the plain rules.
    checks = [_block(turn, message, rules) for message in messages]
    if own := [rule for rule in turn.agent.rules if rule.stage == "input" and rule.reads_words]:
        checks += [_block(turn, message, own) for message in _handed_back_unread(turn)]
    hits = [await checks[0]] if len(checks) == 1 else await asyncio.gather(*checks)
    blocked = [hit for hit in hits if hit]
    # A message that an operator has answered is only kept from the model.
    _refuse(turn, [(seq, rule) for seq, rule in blocked if seq > turn.answered_through])


def _handed_back_unread(turn: TurnState) -> list[Entry]:
    """An operator's hand-back to another agent is a handoff too, so that agent's own rules must run."""
    if not any(
        entry.data.get("is_new_agent") and entry.seq > turn.screened_through for entry in turn.entries
    ):
        return []
    return [entry for entry in customer_messages(turn.entries) if entry.seq <= turn.screened_through]


async def admits(turn: TurnState, target: AgentSpec, messages: Sequence[Entry]) -> bool:
    """Run the target's own rules on the messages that are about to reach it."""
    for_new = [rule for rule in target.rules if rule.stage == "input"]
    for_old = [rule for rule in for_new if rule.reads_words]  # The others are about how a message comes in.
    blocked = []
    for message in messages if for_new else ():
        if hit := await _block(turn, message, for_new if message.seq > turn.answered_through else for_old):
            blocked.append(hit)
    _refuse(turn, blocked)
    return not blocked


async def admits_question(turn: TurnState, question: str) -> bool:
    """For a consulted agent: a supervisor may pass on words from any earlier message."""
    rules = [rule for rule in turn.agent.rules if rule.reads_words or rule.kind == "judge"]
    verdict = await screen(turn, rules, Subject("input", "the supervisor's question", question))
    if verdict.broken:
        act(turn, verdict.broken)
    return not verdict.broken


async def _block(turn: TurnState, message: Entry, rules: list[RuleSpec]) -> tuple[int, RuleSpec] | None:
    # A rule that has flagged or masked this message already need not say so again.
    noted = {
        (entry.data["rule"], entry.rule_action)
        for entry in turn.entries
        if entry.rule_action and entry.data.get("message") == message.seq
    }
    rules = [rule for rule in rules if rule.withholds or (rule.name, rule.action) not in noted]
    verdict = await screen(
        turn, rules, Subject("input", f"message {message.seq}", message.text, message=message)
    )
    return (message.seq, verdict.broken) if verdict.broken else None


def _refuse(turn: TurnState, blocked: list[tuple[int, RuleSpec]]) -> None:
    """Each rule acts once, however many messages broke it."""
    for rule, seq in {rule: seq for seq, rule in blocked}.items():
        act(turn, rule, refuses=seq)
