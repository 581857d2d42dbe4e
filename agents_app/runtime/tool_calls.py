"""Run the tool that a model calls, and record the call with its result as one entry."""

import json
import logging
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from agents_app.guardrails.masking import mask_data
from agents_app.spec.conditions import value_at
from agents_app.spec.context import as_text
from agents_app.spec.rules import Stage

from .checks import Subject
from .context import checked_updates
from .history import to_json
from .screening import Verdict, act, screen
from .state import TurnState
from .tools import ARTICLES, ESCALATE, Handler, SetContextArguments, StopTurn, ToolSpec, as_data, faults_in
from .values import Escalation, Kind, ToolStarted

logger = logging.getLogger(__name__)

UNPARSED = "unparsed"
"""The key under which arguments that were not a JSON object are kept."""
NOT_AN_OBJECT = "Arguments must be a JSON object."
_WITHHELD: dict[str, Any] = {
    "error": "withheld",
    "message": "The tool ran, but its result is withheld. Do not guess it.",
}


async def call_tool(turn: TurnState, tool: ToolSpec, arguments_json: str, handler: Handler | None) -> str:
    """With no handler, the tool is one of those that were passed to the turn."""
    if turn.stop:
        return ""
    arguments = json.loads(arguments_json)
    if UNPARSED in arguments:
        return reject_call(turn, tool.name, "invalid_arguments", NOT_AN_OBJECT, arguments)
    try:
        validated: Any = tool.arguments.model_validate(arguments)
        if tool is ESCALATE:
            briefing = validated.model_dump(exclude={"reason"})
            turn.escalate(Escalation(validated.reason, from_model=True, briefing=briefing))
            return ""
        # Rules read the arguments as the tool will, so that "800" is no way round `amount > 500`.
        checked = await screen_tool(turn, tool, "tool_arguments", typed := as_data(validated))
        if checked.subject.data != typed:
            arguments = checked.subject.data
            validated = tool.arguments.model_validate(arguments)
    except ValidationError as error:
        return reject_call(turn, tool.name, "invalid_arguments", faults_in(error), arguments)
    if checked.broken:
        act(turn, checked.broken)
        return ""

    started = ToolStarted(turn.entry(Kind.TOOL, tool=tool.name, arguments=arguments))
    turn.emit(started)
    await turn.outputs.join()  # The caller hears of all that came before, ahead of any effect.
    try:
        result = await (handler or turn.handlers[tool.name])(validated)
    except StopTurn as stop:
        turn.stop = stop
    except Exception:
        logger.exception("The tool %s failed", tool.name)
        result = {"error": "tool_failed", "message": "The tool failed. Do not guess its result."}
    return "" if turn.stop else await _finish(turn, tool, started, result)


async def _finish(turn: TurnState, tool: ToolSpec, started: ToolStarted, result: dict[str, Any]) -> str:
    turn.spare_identifiers(tool, result)
    checked = await screen_tool(turn, tool, "tool_result", mask_data(result, turn.spared))
    result = _WITHHELD if checked.broken or checked.unchecked else checked.subject.data
    turn.add(started.finished(result))
    if "error" not in result:
        _remember(turn, tool, result)
    if checked.broken:
        act(turn, checked.broken)
    return to_json(result)


def _remember(turn: TurnState, tool: ToolSpec, result: dict[str, Any]) -> None:
    facts = {key: result[key] for key in tool.facts if key in result and key not in turn.spec.fields}
    # What this result lacks is unset, or one order would keep another's tracking number.
    found = {path.rpartition(".")[2]: value_at(result, path) for path in tool.results}
    fields = [field for field in turn.spec.context if field.name in found and "tool" in field.set_by]
    turn.update_context(
        facts | {field.name: field.read_if_valid(found[field.name]) for field in fields}, "tool"
    )
    turn.articles += result.get(ARTICLES, ())
    if turn.consultation and tool.has_effect:
        turn.consultation.done.append({"tool": tool.name, "result": result})


async def screen_tool(turn: TurnState, tool: ToolSpec, stage: Stage, data: dict[str, Any]) -> Verdict:
    rules = turn.spec.rules_for(turn.agent, stage) if stage in tool.checked_at else []
    label = f"the {stage.removeprefix('tool_')} of {tool.name}"
    subject = Subject(stage, label, data_as_text(data), data, tool=tool.name)
    return await screen(turn, rules, subject)


def data_as_text(data: Any) -> str:
    """The values alone, so that a keyword matches no field's name and JSON's escapes hide nothing."""
    return "\n".join(_leaves(data))


def _leaves(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _leaves(item)
    else:
        yield as_text(data)


async def set_context(turn: TurnState, arguments: SetContextArguments) -> dict[str, Any]:
    try:
        updates = checked_updates(turn.spec, {arguments.field: arguments.value}, "model")
    except ValueError as refusal:
        return {"error": "not_set", "message": f"{refusal}."}
    turn.update_context(updates, "model")
    return {"saved": arguments.field}


def reject_call(turn: TurnState, name: str, code: str, message: str, arguments: Any = None) -> str:
    """Tell the model what was wrong with its call, so that it can try again."""
    result = {"error": code, "message": message}
    turn.record(Kind.TOOL, tool=name, arguments=arguments or {}, result=result, malformed=True)
    return to_json(result)
