"""Turn what an agent has written into the message that the customer reads."""

import json
import re
from typing import Any

from agents_app.guardrails.folding import fold
from agents_app.guardrails.likeness import shared_wording
from agents_app.guardrails.transfers import claims_a_transfer
from agents_app.spec.output import output_faults
from agents_app.spec.placeholders import fill_known_lines
from agents_app.spec.references import SEND_REPLY
from agents_app.wording import gettext_noop

from .checks import Subject
from .history import NOTE
from .screening import act, screen
from .state import Answered, TurnState
from .tool_calls import NOT_AN_OBJECT, UNPARSED, reject_call
from .values import Delta, Discard, Escalation, Kind

DRAWN_FROM_ARTICLE = 0.3
_SOURCE = {"en": "Source: ", "zh": "来源："}


async def deliver(
    turn: TurnState, text: str, *, shown: str = "", is_final: bool = True, output: Any = None
) -> None:
    """Check the reply and record it. If it is withheld, the turn is set to stop."""
    # A consulted agent writes to a colleague, whose own reply then meets the team's rules.
    rules = turn.agent.rules if turn.consultation else (*turn.spec.rules, *turn.agent.rules)
    if is_final and not turn.consultation:
        text += _source_line(turn, text)
    verdict = await screen(turn, rules, Subject("output", "the reply", text, output))
    is_withheld = bool(verdict.broken or verdict.unchecked)
    if shown and (is_withheld or not verdict.subject.text.startswith(shown)):
        turn.emit(Discard())
        shown = ""
    if verdict.broken:
        act(turn, verdict.broken)
    elif verdict.unchecked:
        reason = gettext_noop("The guardrail rule “%(rule)s” could not check a reply, so it was not sent.")
        turn.escalate(Escalation(reason % {"rule": verdict.unchecked.name}, is_failure=True))
    elif turn.consultation:
        turn.consultation.answer = verdict.subject.text if is_final else ""
    else:
        _send(turn, verdict.subject, shown)


def _send(turn: TurnState, reply: Subject, shown: str) -> None:
    if rest := reply.text[len(shown) :]:
        turn.emit(Delta(rest, turn.agent.name))
    turn.record(Kind.AGENT, reply.text)
    if reply.data is not None:  # After the message, so that redacting the message erases this too.
        turn.record(Kind.TOOL, tool=SEND_REPLY, arguments=reply.data, result={"sent": True}, aside=True)


async def send_structured_reply(turn: TurnState, arguments_json: str) -> str:
    if turn.stop:
        return ""
    agent, output = turn.agent, json.loads(arguments_json)
    faults = [NOT_AN_OBJECT] if UNPARSED in output else output_faults(agent.output_schema, output)
    if faults:
        return reject_call(turn, SEND_REPLY, "invalid_arguments", "; ".join(faults[:5])[:1000], output)
    speaks_chinese = (agent.reply_language or turn.context.language) == "zh"
    template = (speaks_chinese and agent.output_template_zh) or agent.output_template
    text = fill_known_lines(template, {"output": output, "context": turn.values})
    if not text or NOTE in text:
        message = "Never write or quote an internal note." if text else "Fill in more fields."
        return reject_call(turn, SEND_REPLY, "invalid_arguments", message, output)
    await deliver(turn, text, output=output)
    turn.stop = turn.stop or Answered()
    return ""


def _source_line(turn: TurnState, text: str) -> str:
    """Name the help article that a reply draws on, if the model has not."""
    if not turn.articles or any(fold(article["title"]) in fold(text) for article in turn.articles):
        return ""
    share, _, best = max(
        (shared_wording(text, article["text"]), -rank, article) for rank, article in enumerate(turn.articles)
    )
    # An agent may search, and then answer from a fact in its instructions.
    facts = f"{turn.spec.instructions}\n{turn.agent.instructions}".splitlines()
    if share < DRAWN_FROM_ARTICLE or any(shared_wording(text, fact) > share for fact in facts):
        return ""
    title = re.sub(r"[\\\[\]*_`<]", r"\\\g<0>", best["title"])
    link = f"[{title}](<{best['url']}>)" if best.get("url") else title
    return f"\n\n{_SOURCE[turn.context.language]}{link}"


def flag_empty_transfer(turn: TurnState, first_new: int) -> None:
    """A model may tell the customer that they are being transferred, and call no handoff."""
    new = turn.entries[first_new:]
    if turn.escalation or any(entry.kind == Kind.HANDOFF for entry in new):
        return
    written = [entry.text for entry in new if entry.kind == Kind.AGENT and "rule" not in entry.data]
    if written and claims_a_transfer(written[-1]):
        turn.record(Kind.FLAG, reason=gettext_noop("The reply speaks of a transfer, but there was none."))
