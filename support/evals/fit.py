"""Whether a case names only what its team has."""

from collections.abc import Iterator

from django.utils.translation import gettext_noop

from agents_app.definitions.tools import known_tools
from agents_app.runtime.tools import TOOLS, ToolSpec
from agents_app.spec.team import TeamSpec

from .script import PERSON, Script

_NO_AGENT = gettext_noop("The case expects the agent “%(name)s”, which the team does not have.")
_NOT_FROM_ENTRY = gettext_noop("The path must start with the entry agent, “%(name)s”.")
_NO_TOOL = gettext_noop("The case names the tool “%(name)s”, which does not exist.")
_NO_ARGUMENT = gettext_noop("The tool %(tool)s has no argument “%(name)s”.")
_NO_FIELD = gettext_noop("The case sets the context field “%(name)s”, which the team does not have.")
_BAD_VALUE = gettext_noop("The case gives the context field “%(name)s” a value that it cannot take.")


def tools_for(script: Script) -> dict[str, ToolSpec]:
    """With a query only if it names one of the install's own."""
    named = {*script.never_tools, *(call.tool for call in script.tools)}
    return TOOLS if named <= TOOLS.keys() else known_tools()


def misfits(script: Script, spec: TeamSpec) -> Iterator[tuple[str, str]]:
    """The script's field, and an English sentence. A misspelt name could otherwise pass for ever."""
    for field, slugs in (("agent", [script.agent]), ("path", script.path)):
        for slug in slugs:
            if slug not in ("", PERSON, *spec.by_slug):
                yield field, _NO_AGENT % {"name": slug}
    if script.path and script.path[0] != spec.entry:
        yield "path", _NOT_FROM_ENTRY % {"name": spec.entry}
    specs = tools_for(script)
    known = {*specs, *(edge.tool_name for agent in spec.agents for edge in agent.consults)}
    for field, tools in (
        ("tools", [call.tool for call in script.tools]),
        ("never_tools", script.never_tools),
    ):
        for tool in tools:
            if tool not in known:
                yield field, _NO_TOOL % {"name": tool}
    for call in script.tools:
        for name in call.arguments if call.tool in specs else ():
            if name not in specs[call.tool].argument_names:
                yield "tools", _NO_ARGUMENT % {"tool": call.tool, "name": name}
    for name, value in script.context.items():
        if name not in spec.fields:
            yield "context", _NO_FIELD % {"name": name}
        elif spec.fields[name].read_if_valid(value) is None:
            yield "context", _BAD_VALUE % {"name": name}
