"""One model call, laid out so that a reviewer can tell why it chose as it did."""

from dataclasses import dataclass
from typing import Any

from agents_app.definitions.specs import release_spec
from agents_app.runtime.history import NOTE
from support.turns.models import Turn
from support.turns.raw_calls import raw_calls_of


@dataclass(frozen=True)
class Choice:
    """A handoff or a tool."""

    name: str
    description: str
    parameters: Any = None
    is_taken: bool = False
    unmet: str = ""
    """The condition that kept it from being offered."""


def model_call(turn: Turn, number: int) -> dict[str, Any]:
    """Raises IndexError. Without its raw call, the release still tells what the agent's handoffs were."""
    step = [step for step in turn.steps if step["kind"] == "model"][number]
    spec = release_spec(turn.release.digest)
    edges = {
        edge.tool_name: edge
        for agent in spec.agents
        if agent.name == step["agent"]
        for edge in agent.handoffs
    }
    if not (calls := raw_calls_of(turn)):
        return {"handoffs": [Choice(name, edge.description) for name, edge in edges.items()]}
    call = calls[number]
    taken = {each["name"] for each in call.response.get("calls", ())}
    offered = {tool["name"]: Choice(**tool, is_taken=tool["name"] in taken) for tool in call.tools}
    withheld = [
        Choice(name, edge.description, unmet=edge.when)
        for name, edge in edges.items()
        if edge.when and offered and name not in offered
    ]
    return {
        "call": call,
        "handoffs": [*(choice for name, choice in offered.items() if name in edges), *withheld],
        "tools": [choice for name, choice in offered.items() if name not in edges],
        "messages_sent": [_in_words(item) for item in call.items],
    }


def _in_words(item: dict[str, Any]) -> tuple[str, str]:
    match item:
        case {"role": "assistant", "content": str(text)} if text.startswith(NOTE):
            return "note", text
        case {"role": role, "content": str(text)}:
            return role, text
        case {"role": role, "content": list(parts)}:
            return role, "".join(part.get("text", "") for part in parts)
        case {"type": "function_call"}:
            return "call", f"{item['name']} {item['arguments']}"
        case {"type": "function_call_output"}:
            return "result", str(item["output"])
    return item.get("type", ""), "…"
