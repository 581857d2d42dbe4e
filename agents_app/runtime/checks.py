"""Whether something breaks one guardrail rule."""

import asyncio
import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from agents_app.guardrails import repetition
from agents_app.guardrails.language import LANGUAGES, identify_language
from agents_app.spec.conditions import holds
from agents_app.spec.rules import RuleSpec, Stage
from agents_app.spec.team import ModelOptions

from .arrival import met_before_masking
from .asking import Listener, ModelChoice, ask_model
from .history import FLOOD_WINDOW, to_json
from .prompts import judge_instructions
from .providers.base import Answer, ProviderError, lone_request
from .reply_stream import reply_text
from .state import TurnState
from .values import Entry, Kind

MAX_JUDGE_SECONDS = 90
REPETITION_WINDOW = timedelta(minutes=2)

_VERDICT = re.compile(r"\W*(yes|no)(?![a-z])\W*(.*)", re.IGNORECASE | re.DOTALL)
_WHAT = {
    "input": "a customer's message",
    "output": "an agent's reply",
    "tool_arguments": "the arguments of a tool call",
    "tool_result": "the result of a tool call",
}


@dataclass(frozen=True)
class Subject:
    """What a rule is asked about."""

    stage: Stage
    label: str
    """Names it in the trace."""
    text: str
    data: Any = None
    """A structured output, or a tool's arguments or result."""
    message: Entry | None = None
    tool: str = ""


@dataclass(frozen=True)
class Finding:
    summary: str
    """In our words or the rule's, never the conversation's."""
    reason: str = ""
    """In a judge's words."""


def applies(rule: RuleSpec, subject: Subject) -> bool:
    if rule.stage != subject.stage or (rule.tools and subject.tool not in rule.tools):
        return False
    return rule.kind != "condition" or subject.data is not None


async def check(turn: TurnState, rule: RuleSpec, subject: Subject) -> Finding | None:
    """None means that the subject passes. Any exception means that it is unchecked."""
    if rule.kind == "judge":
        return await _judge(turn, rule, subject)
    summary = _fault(turn, rule, subject)
    return Finding(summary) if summary else None


def _fault(turn: TurnState, rule: RuleSpec, subject: Subject) -> str:
    limit = rule.limit or 0
    match rule.kind:
        case "length":
            return f"{len(subject.text)} characters, over {limit}" if len(subject.text) > limit else ""
        case "repetition" if subject.message and subject.message.data.get("has_no_words"):
            return ""  # Every photo without words has the same text.
        case "repetition":
            if repetition.is_one_phrase_repeated(subject.text):
                return "one phrase over and over"
            times = repetition.times_in_a_row(subject.text, _earlier(turn, subject, REPETITION_WINDOW))
            return f"the same text {times} times in a row" if times > limit else ""
        case "flood":
            count = 1 + len(_earlier(turn, subject, FLOOD_WINDOW))
            return f"{count} messages within a minute" if count > limit else ""
        case "language":
            written, allowed = identify_language(subject.text), rule.languages or _expected_language(turn)
            return (
                f"written in {LANGUAGES[written]}" if written and allowed and written not in allowed else ""
            )
        case "condition":
            return f"{rule.condition} holds" if holds(rule.condition, subject.data, turn.values) else ""
    if subject.message and rule.name in met_before_masking(subject.message, "rules"):
        return "matched what has since been masked"
    term = rule.find(subject.text, turn.spared)
    return "" if term is None else f"matched “{term}”"


def _earlier(turn: TurnState, subject: Subject, window: timedelta) -> list[str]:
    """The same speaker's texts, newest first. A customer's count only within the window."""
    lines = reversed(turn.entries)
    if (message := subject.message) is None:
        return [line.text for line in lines if line.kind == Kind.AGENT]
    written = (line for line in lines if line.kind == Kind.CUSTOMER and line.seq < message.seq)
    return [line.text for line in written if message.at - line.at < window]


def _expected_language(turn: TurnState) -> tuple[str, ...]:
    if turn.agent.reply_language:
        return (turn.agent.reply_language,)
    # Only the latest: a customer who has switched language may not yet have written enough to tell.
    written = identify_language("\n".join(entry.text for entry in turn.unanswered()))
    return (written,) if written else ()


class YesOrNo(Listener):
    def accept(self, answer: Answer) -> str:
        if not (match := _VERDICT.match(reply_text(self.raw, ()))):
            raise ProviderError("the judge said neither yes nor no")
        self.is_yes, self.reason = match[1].lower() == "yes", match[2][:300]
        return f"judged {match[1].lower()}"


async def _judge(turn: TurnState, rule: RuleSpec, subject: Subject) -> Finding | None:
    case = {"what": _WHAT[subject.stage], "text": subject.text}
    if subject.tool:
        case["tool"] = subject.tool
    if subject.stage != "input":
        case["customer_wrote"] = turn.hide("\n".join(entry.text for entry in turn.unanswered()))
    request = lone_request(judge_instructions(rule.question), to_json(case))
    choice = ModelChoice(rule.provider, rule.model, ModelOptions())
    # Well within the turn's own limit, so that a slow judge is on record as a failed check.
    async with asyncio.timeout(MAX_JUDGE_SECONDS), turn.judging:
        # A copy: a model that is a poor judge may still be a good agent.
        verdict = await ask_model(turn, choice, request, YesOrNo, set(turn.failed_providers))
    return Finding("the judge said yes", verdict.reason) if verdict.is_yes else None
