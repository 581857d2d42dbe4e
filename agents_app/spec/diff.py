"""What differs between two versions of a team, and a version made of parts of both."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .context import as_text
from .team import TeamSpec
from .validation import item_name, parse_team

TEAM_PART = "*"
"""Stands beside agents' slugs for all that belongs to no one agent."""

_ITEMS = {
    "context": "Context field",
    "routes": "Routing rule",
    "rules": "Guardrail rule",
    "handoffs": "Handoff to",
    "consults": "Consults",
    "fields": "Field",
}

Data = Mapping[str, Any]


@dataclass(frozen=True)
class Change:
    part: str
    """An agent's slug, or TEAM_PART."""
    place: str
    before: str
    after: str


def changes_between(old: TeamSpec | None, new: TeamSpec) -> list[Change]:
    def data(spec: TeamSpec) -> Data:
        return spec.model_dump(mode="json", exclude_defaults=True)

    return changes_in_data(data(old) if old else {}, data(new))


def changes_in_data(old: Data, new: Data) -> list[Change]:
    """Takes plain data, because a draft on its way may not be a valid team."""
    before, after = (_named(data.get("agents", ())) for data in (old, new))
    found = [*_compare({**old, "agents": ""}, {**new, "agents": ""}), *_reordering("agents", before, after)]
    changes = [Change(TEAM_PART, *each) for each in found]
    for slug in after | before:
        changes += [Change(slug, *each) for each in _compare(before.get(slug, {}), after.get(slug, {}))]
    return changes


def _compare(old: Data, new: Data, within: str = "") -> Iterator[tuple[str, str, str]]:
    for key in {**new, **old}:
        if key not in _ITEMS:
            if (before := _text(old.get(key))) != (after := _text(new.get(key))):
                yield within + _label(key), before, after
            continue
        old_items, new_items = _named(old.get(key, ())), _named(new.get(key, ()))
        for name in new_items | old_items:
            place = f"{within}{_ITEMS[key]} “{name}”"
            if name in old_items and name in new_items:
                yield from _compare(old_items[name], new_items[name], f"{place} > ")
            else:
                yield place, _text(old_items.get(name)), _text(new_items.get(name))
        yield from _reordering(within + key, old_items, new_items)


def _reordering(key: str, old: Data, new: Data) -> Iterator[tuple[str, str, str]]:
    if [name for name in old if name in new] != [name for name in new if name in old]:
        yield f"Order of {key}", "\n".join(old), "\n".join(new)


def _named(items: Collection[Data]) -> dict[str, Data]:
    seen: Counter[str] = Counter()
    named = {}
    for item in items:
        name = item_name(item)
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = item
    return named


def _label(key: str) -> str:
    return key.replace("_zh", " in Chinese").replace("_", " ").capitalize()


def _text(value: Any) -> str:
    if isinstance(value, dict):
        lines = (
            (key, _text(item).replace("\n", ", ") if isinstance(item, list) else _text(item))
            for key, item in value.items()
        )
        return "\n".join(f"{key}: {text}" for key, text in lines if text)
    if isinstance(value, list):
        return "\n".join(map(_text, value))
    return "" if value is False else as_text(value).replace("\r\n", "\n")  # As browsers send it.


def with_parts(base: TeamSpec, source: TeamSpec, parts: Collection[str]) -> TeamSpec:
    """`base`, with these parts as they are in `source`. A chosen agent that `source` lacks is dropped."""
    leading, other = (source, base) if TEAM_PART in parts else (base, source)
    slugs = list(leading.by_slug)
    for position, slug in enumerate(other.by_slug):
        if slug not in slugs:
            slugs.insert(position, slug)
    agents = [agent for slug in slugs if (agent := (source if slug in parts else base).by_slug.get(slug))]
    return parse_team(leading.model_dump() | {"agents": [agent.model_dump() for agent in agents]})
