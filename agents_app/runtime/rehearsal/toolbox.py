"""Sort what an agent is offered by what it is for."""

import re
from collections.abc import Sequence

from agents_app.spec.references import SEND_REPLY, SET_CONTEXT

from ..tools import ESCALATE
from .tool_view import ToolView


class Toolbox:
    def __init__(self, tools: Sequence[ToolView], handoffs: Sequence[ToolView]) -> None:
        by_name = {tool.name: tool for tool in tools}
        self.handoffs = handoffs
        self.reply = by_name.pop(SEND_REPLY, None)
        self.context = _context_fields(by_name.pop(SET_CONTEXT, None))
        self.colleagues = [tool for tool in by_name.values() if tool.name.startswith("ask_")]
        rest = [tool for tool in by_name.values() if tool not in self.colleagues]
        prose = [
            tool for tool in rest if tool.required and tool.takes_only_prose and tool.name != ESCALATE.name
        ]
        self.search = next((tool for tool in prose if tool.only_reads), None)
        self.ticket = next((tool for tool in prose if not tool.only_reads), None)
        self.lookups = [tool for tool in rest if tool.only_reads and tool is not self.search]
        # Whoever asks for a person or for money is not to get a ticket instead.
        self.actions = sorted(
            (tool for tool in rest if not tool.only_reads), key=lambda tool: tool is self.ticket
        )
        self.with_arguments = [*rest, *handoffs, self.context]


def _context_fields(setter: ToolView | None) -> ToolView:
    """The fields that the setter's description lists, as if they were a tool's arguments."""
    listed = re.findall(r"^- (\w+): (.*)", setter.description if setter else "", re.MULTILINE)
    fields = {name: {"description": description} for name, description in listed}
    return ToolView(SET_CONTEXT, "", {"properties": fields, "required": list(fields)})
