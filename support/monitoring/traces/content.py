"""Every attribute that may hold someone's words or identity. None is made unless content is switched on."""

import json
from collections.abc import Sequence
from typing import Any

from agents_app.runtime.values import Kind, ModelInput, Step
from support.conversations.models import Event
from support.turns.models import Turn

Attributes = dict[str, Any]


def of_customer(turn: Turn) -> Attributes:
    return {"user.id": turn.conversation.customer.external_id}


def of_turn(asked: Sequence[Event], lines: Sequence[Event]) -> Attributes:
    said = [_text(line.text) for line in lines if line.kind in (Kind.AGENT, Kind.ESCALATION)]
    reasons = [line.data.get("reason") for line in lines if line.kind == Kind.ESCALATION]
    return {
        "gen_ai.input.messages": _json([_message("user", _text(line.text)) for line in asked]),
        "gen_ai.output.messages": _answer(said, "stop"),
        "switchboard.escalation.reason": reasons[0] if reasons else None,
    }


def of_step(step: Step, call: ModelInput | None) -> Attributes:
    attributes: Attributes = {"switchboard.summary": step.result, "switchboard.details": step.error}
    if call is None:
        return attributes
    tool_calls = [{"type": "tool_call", **each} for each in call.response.get("calls", ())]
    texts = [_text(text)] if (text := call.response.get("text")) else []
    ending = "error" if not step.ok else "tool_call" if tool_calls else "stop"
    return attributes | {
        "gen_ai.system_instructions": _json([_text(call.instructions)]),
        "gen_ai.input.messages": _json([message for item in call.items if (message := _as_message(item))]),
        "gen_ai.output.messages": _answer([*texts, *tool_calls], ending),
    }


def of_line(line: Event) -> Attributes:
    if line.kind == Kind.HANDOFF:
        return {"langfuse.observation.input": _json(line.data.get("briefing"))}
    return {
        "gen_ai.tool.call.arguments": _json(line.data.get("arguments")),
        "gen_ai.tool.call.result": _json(line.data.get("result")),
    }


def _as_message(item: dict[str, Any]) -> dict[str, Any] | None:
    """From an input item of the Responses API, which is how raw calls are kept."""
    if item.get("type") == "function_call":
        call = {"id": item.get("call_id"), "name": item.get("name"), "arguments": item.get("arguments")}
        return _message("assistant", {"type": "tool_call", **call})
    if item.get("type") == "function_call_output":
        result = {"id": item.get("call_id"), "response": item.get("output")}
        return _message("tool", {"type": "tool_call_response", **result})
    if "role" not in item:
        return None
    content = item.get("content") or ""
    texts = [content] if isinstance(content, str) else [part.get("text", "") for part in content]
    return _message(item["role"], *map(_text, texts))


def _answer(parts: list[dict[str, Any]], finish_reason: str) -> str:
    return _json([_message("assistant", *parts) | {"finish_reason": finish_reason}]) if parts else ""


def _message(role: str, *parts: dict[str, Any]) -> dict[str, Any]:
    return {"role": role, "parts": parts}


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "content": text}


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if value else ""
