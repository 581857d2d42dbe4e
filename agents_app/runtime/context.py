"""How a conversation's context and owner follow from the lines of its transcript."""

from collections.abc import Iterable, Mapping
from typing import Any

from agents_app.spec.context import COUNTER, HANDOFF_COUNT, ContextValue, Setter
from agents_app.spec.team import TeamSpec

from .tools import TOOLS
from .values import Entry, Kind

Values = Mapping[str, Any]


def advance(agent: str, values: Values, entries: Iterable[Entry]) -> tuple[str, dict[str, Any]]:
    """The owning agent and the context after these lines."""
    after = dict(values)
    for entry in entries:
        if entry.kind == Kind.HANDOFF:
            agent, after[HANDOFF_COUNT] = entry.data["to"], after.get(HANDOFF_COUNT, 0) + 1
        elif entry.kind == Kind.CONTEXT:
            after |= entry.data["values"]
    return agent, after


def current_values(spec: TeamSpec, stored: Values) -> dict[str, ContextValue]:
    """Stored values as this release types them, with its defaults for the rest."""
    values = {name: stored[name] for tool in TOOLS.values() for name in tool.facts if stored.get(name)}
    for field in (*spec.context, COUNTER):
        values.pop(field.name, None)
        for candidate in (field.default, stored.get(field.name)):
            if (value := field.read_if_valid(candidate)) is not None:
                values[field.name] = value
    return values


def checked_updates(spec: TeamSpec, given: Values, by: Setter) -> dict[str, ContextValue | None]:
    """Raises ValueError unless `by` may set each field, and each value fits. None unsets a field."""
    fields = {field.name: field for field in spec.context if by in field.set_by}
    for name in given.keys() - fields.keys():
        raise ValueError(f"“{name}” is not a field that the {by} may set ({', '.join(fields) or 'none is'})")
    return {name: None if value is None else fields[name].read(value) for name, value in given.items()}


def fitting_updates(spec: TeamSpec, given: Values, by: Setter) -> dict[str, ContextValue]:
    """Those of the values that `by` may set and that fit."""
    fields = [field for field in spec.context if by in field.set_by and field.name in given]
    return {
        field.name: value for field in fields if (value := field.read_if_valid(given[field.name])) is not None
    }


def context_entry(values: Values, by: Setter, author: str = "") -> Entry:
    return Entry(Kind.CONTEXT, author=author, data={"values": dict(values), "by": by})
