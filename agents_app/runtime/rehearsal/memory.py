"""Notice in a message the values that the agent may save in the conversation's context."""

import re
from collections.abc import Mapping
from typing import Any

from . import details
from .chat import Call, Chat
from .tool_view import ToolView


def to_save(chat: Chat, fields: ToolView, known: Mapping[str, str]) -> Call | None:
    tried = {call.arguments.get("field") for call in chat.calls if call.name == fields.name}
    for name in fields.required:
        value = _stated(fields, name, chat.message)
        if value is not None and name not in tried and str(value) != known.get(name):
            return Call(fields.name, {"field": name, "value": str(value)})
    return None


def _stated(fields: ToolView, name: str, message: str) -> Any:
    """A code or a choice speaks for itself. Anything else must be named: "my nickname is Bo"."""
    if fields.code_example(name) or "enum" in fields.field(name):
        return fields.find(name, [message])
    named = re.search(
        rf"\b{name.replace('_', '[ _]')}(?: is| are|:) ([^,;!?\n]+?)(?:\.?$|\. |[,;!?\n])", message, re.I
    )
    if named and fields.finder(name) in (details.counts, details.amounts):
        return fields.find(name, [named[1]])
    return named and named[1]
