"""Run the tool that a model calls, and record the call with its result as one entry."""

import json
import logging
from typing import Any

from pydantic import ValidationError

from agents_app.guardrails.masking import mask_data

from .history import to_json
from .state import TurnState
from .tools import ESCALATE, StopTurn, ToolSpec
from .values import Escalation, Kind, ToolStarted

logger = logging.getLogger(__name__)

UNPARSED = "unparsed"
"""The key under which arguments that were not a JSON object are kept."""


async def call_tool(turn: TurnState, tool: ToolSpec, arguments_json: str) -> str:
    if turn.stop:
        return ""
    arguments = json.loads(arguments_json)
    if UNPARSED in arguments:
        return reject_call(
            turn, tool.name, "invalid_arguments", "Arguments must be a JSON object.", arguments
        )
    try:
        validated: Any = tool.arguments.model_validate(arguments)
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        return reject_call(turn, tool.name, "invalid_arguments", f"{faults}.", arguments)
    if tool is ESCALATE:
        turn.escalate(Escalation(validated.reason, from_model=True))
        return ""

    started = ToolStarted(turn.entry(Kind.TOOL, tool=tool.name, arguments=arguments))
    turn.emit(started)
    await turn.outputs.join()  # The caller hears of all that came before, ahead of any effect.
    try:
        result = await turn.handlers[tool.name](validated)
    except StopTurn as stop:
        turn.stop = stop
        return ""
    except Exception:
        logger.exception("The tool %s failed", tool.name)
        result = {"error": "tool_failed", "message": "The tool failed. Do not guess its result."}
    turn.spare_identifiers(tool, result)
    result = mask_data(result, turn.spared)
    turn.facts |= {key: result[key] for key in result.keys() & tool.facts}
    turn.add(started.finished(result))
    return to_json(result)


def reject_call(turn: TurnState, name: str, code: str, message: str, arguments: Any = None) -> str:
    """Tell the model what was wrong with its call, so that it can try again."""
    result = {"error": code, "message": message}
    turn.record(Kind.TOOL, tool=name, arguments=arguments or {}, result=result, malformed=True)
    return to_json(result)
