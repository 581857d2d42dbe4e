"""Try one guardrail rule on a sample, through the same code that a turn uses."""

import json
from dataclasses import dataclass

from agents_app.guardrails.masking import mask, mask_data
from agents_app.spec.rules import TOOL_STAGES, RuleSpec
from agents_app.spec.team import AgentSpec, TeamSpec
from agents_app.wording import gettext_noop

from .checks import Subject
from .screening import screen
from .state import TurnState
from .tool_calls import data_as_text
from .values import Context, Entry, Kind, Step, Transcript


@dataclass(frozen=True)
class Trial:
    action: str
    """Blank if the sample passes."""
    step: Step
    text: str
    """The sample as it would go on."""


async def try_rule(rule: RuleSpec, sample: str, context: Context, reply_language: str = "") -> Trial:
    """Raises ValueError, in words for the editor, if the sample is not of the form that the rule reads."""
    agent = AgentSpec(slug="trial", name="Trial", instructions="-", reply_language=reply_language)
    team = TeamSpec(slug="trial", name="Trial", entry="trial", agents=(agent,))
    *earlier, last = _entries(rule, mask(sample.strip()))
    turn = TurnState(team, "", Transcript(tuple(earlier)), context, {})
    verdict = await screen(turn, [rule], _subject(rule, last))
    outputs = [turn.outputs.get_nowait() for _ in range(turn.outputs.qsize())]
    step = next(output for output in outputs if isinstance(output, Step))
    return Trial(turn.entries[-1].rule_action if turn.entries else "", step, verdict.subject.text)


def _entries(rule: RuleSpec, sample: str) -> list[Entry]:
    if not sample:
        raise ValueError(gettext_noop("Write a sample to try the rule on."))
    is_series = rule.kind in ("repetition", "flood")
    texts = [line for line in sample.splitlines() if line.strip()] if is_series else [sample]
    kind = Kind.CUSTOMER if rule.stage == "input" else Kind.AGENT
    return [Entry(kind, text, seq=seq) for seq, text in enumerate(texts, 1)]


def _subject(rule: RuleSpec, entry: Entry) -> Subject:
    text, data = entry.text, None
    if rule.kind == "condition" or (rule.stage in TOOL_STAGES and text.startswith("{")):
        try:
            data = mask_data(dict(json.loads(text)))
        except (ValueError, TypeError, RecursionError):
            raise ValueError(gettext_noop('Give the fields as JSON, such as {"eta_days": 2}.')) from None
        text = data_as_text(data)
    message = entry if rule.stage == "input" else None
    return Subject(rule.stage, "the sample", text, data, message, next(iter(rule.tools), ""))
