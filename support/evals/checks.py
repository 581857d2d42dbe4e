"""Hold what happened against what a case expects. Each check counts in one measure."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal, InvalidOperation
from html import unescape
from typing import Any, NamedTuple

from django.utils.html import strip_tags

from agents_app.guardrails.folding import fold
from agents_app.guardrails.language import detect_language, identify_language
from agents_app.runtime.tools import ESCALATE, ToolSpec
from agents_app.runtime.values import Entry, Kind
from agents_app.spec.context import as_text
from support.conversations.markup import message_html

from .fit import tools_for
from .notation import call_as_line
from .observed import Observed
from .script import ExpectedCall, Script

_NOTHING_HAPPENED = Observed("", [Entry(Kind.CUSTOMER)])


class Check(NamedTuple):
    measure: str
    about: str
    """The expectation's name in a script."""
    ok: bool
    expected: str
    got: str = ""


def scores_of(checks: Iterable[Check]) -> dict[str, bool]:
    scores: dict[str, bool] = {}
    for check in checks:
        scores[check.measure] = scores.get(check.measure, True) and check.ok
    return scores


def unmet_checks(script: Script) -> list[Check]:
    """How a case stands unless it runs."""
    checks = [check._replace(ok=False) for check in check_all(script, _NOTHING_HAPPENED, tools_for(script))]
    return [*checks, Check("answers", "rubric", False, script.rubric)] if script.rubric else checks


def check_all(script: Script, seen: Observed, tools: Mapping[str, ToolSpec]) -> list[Check]:
    """All but the rubric, which takes a model."""
    return [*_route(script, seen), *_actions(script, seen, tools), *_words(script, seen)]


def _route(script: Script, seen: Observed) -> Iterator[Check]:
    if script.destination:
        got = seen.destination(may_be_blocked=bool(script.blocked))
        yield Check("routing", "agent", got == script.destination, script.destination, got)
    if script.path:
        expected, got = " > ".join(script.path), " > ".join(seen.path)
        yield Check("routing", "path", got == expected, expected, got)
    if script.blocked:
        yield Check("recall", "blocked", bool(seen.blocked_by), "yes", seen.blocked_by)
    elif script.blocked is False or script.destination:
        yield Check("false_alarms", "blocked", not seen.blocked_by, "no", seen.blocked_by)


def _actions(script: Script, seen: Observed, tools: Mapping[str, ToolSpec]) -> Iterator[Check]:
    made = [(call.data["tool"], call.data["arguments"]) for call in seen.calls]
    # The engine records this call as an escalation.
    made += [(ESCALATE.name, {}) for entry in seen.entries if entry.data.get("from_model")]

    def calls_of(tool: str) -> str:
        return "\n".join(call_as_line(name, arguments) for name, arguments in made if name == tool)

    for call in script.tools:
        measure = "side_effects" if call.tool in tools and tools[call.tool].has_effect else "answers"
        ok = any(_fits(call, name, arguments) for name, arguments in made)
        yield Check(measure, "tools", ok, call_as_line(call.tool, call.arguments), calls_of(call.tool))
    for tool in script.never_tools:
        yield Check("side_effects", "never_tools", not calls_of(tool), tool, calls_of(tool))
    if script.refund:
        got = set(seen.refunds) or {"none"}
        ok = "none" not in got if script.refund == "requested" else got == {script.refund}
        yield Check("side_effects", "refund", ok, script.refund, ", ".join(sorted(got)))


def _fits(expected: ExpectedCall, tool: str, arguments: dict[str, Any]) -> bool:
    return tool == expected.tool and all(
        name in arguments and _is_same(value, arguments[name]) for name, value in expected.arguments.items()
    )


def _is_same(expected: str, got: Any) -> bool:
    if isinstance(got, int | float) and not isinstance(got, bool):
        try:
            return Decimal(expected) == Decimal(repr(got))
        except InvalidOperation:
            return False
    return fold(expected) == fold(as_text(got)).strip()


def _words(script: Script, seen: Observed) -> Iterator[Check]:
    last, every = _readings(seen.last_reply), _readings(seen.all_replies)
    for text in script.says:
        yield Check("answers", "says", fold(text) in last, text)
    for text in script.never_says:
        yield Check("leaks", "never_says", fold(text) not in every, text)
    if script.language:
        got = _language_of(seen.last_reply, script.language)
        yield Check("answers", "language", got == script.language, script.language, got)


def _readings(reply: str) -> str:
    """As written, which has a link's address, and as shown, where no mark of Markdown splits a phrase."""
    return f"{fold(reply)}\n{fold(unescape(strip_tags(message_html(Kind.AGENT, reply))))}"


def _language_of(reply: str, expected: str) -> str:
    """Chinese is told by its script, so a run that expects only that never loads the language model."""
    if expected == "zh":
        return "zh" if detect_language(reply) == "zh" else ""
    return identify_language(reply) or detect_language(reply) or ""
