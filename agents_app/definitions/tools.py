"""The tools that an install has beside the desk's. The desk defines them, and this package asks for them."""

from collections.abc import Callable, Collection, Iterable

from agents_app.runtime.tools import TOOLS, ToolSpec
from agents_app.spec.team import TeamSpec

SOURCES: list[Callable[[Collection[str] | None], Iterable[ToolSpec]]] = []
"""Each gives its tools of these names as they are now, or for None all of them."""


def known_tools() -> dict[str, ToolSpec]:
    return TOOLS | _own_tools(None) | TOOLS  # The desk's come first, and none can be replaced.


def own_tools_of(spec: TeamSpec) -> dict[str, ToolSpec]:
    """Read for each turn, so that an edit reaches every process. A team with none costs no query."""
    names = spec.tool_names.difference(TOOLS)
    return _own_tools(names) if names else {}


def _own_tools(names: Collection[str] | None) -> dict[str, ToolSpec]:
    return {tool.name: tool for source in SOURCES for tool in source(names)}
