"""The install's own tools."""

from collections.abc import Collection

from .base import Connector
from .http_tools import stored_tools
from .plugins import plugin_tools


def connectors(names: Collection[str] | None) -> list[Connector]:
    """A plug-in goes before an HTTP tool of the same name, and needs no query."""
    plugged = plugin_tools()
    found: list[Connector] = [tool for name, tool in plugged.items() if names is None or name in names]
    wanted = None if names is None else set(names) - plugged.keys()
    return found + [tool for tool in stored_tools(wanted) if tool.name not in plugged]
