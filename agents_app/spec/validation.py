"""Say in words what keeps a team from running."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from pydantic import ValidationError

from .team import TeamSpec


class InvalidTeam(Exception):
    def __init__(self, *problems: str) -> None:
        super().__init__(" ".join(problems))
        self.problems = problems


def parse_team(data: Any) -> TeamSpec:
    try:
        return TeamSpec.model_validate(data)
    except ValidationError as error:
        raise InvalidTeam(*explain(error, data)) from None


def explain(error: ValidationError, data: Any) -> list[str]:
    """Word each fault with its place, naming list items as their author did."""
    faults = error.errors()
    problems = []
    for fault in faults:
        # A list whose only item is faulty is also reported as too short.
        depth = len(fault["loc"])
        if fault["type"] == "too_short" and any(
            other["loc"][:depth] == fault["loc"] for other in faults if other is not fault
        ):
            continue
        message = _MESSAGES.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        place = " > ".join(_place(fault["loc"], data))
        problems.append(f"{place}: {message}." if place else f"{message}.")
    return problems


_MESSAGES = {
    "missing": "This key is needed",
    "extra_forbidden": "This key is not known",
    "model_type": "Expected keys and values",
    "tuple_type": "Expected a list",
    "too_short": "Needs at least one item",
    "string_too_short": "May not be blank",
}


def _place(location: tuple[int | str, ...], data: Any) -> Iterator[str]:
    for key in location:
        if isinstance(key, str):
            data = data.get(key) if isinstance(data, dict) else None
            yield key
        else:
            data = data[key]
            name = isinstance(data, dict) and (data.get("slug") or data.get("name") or data.get("to"))
            yield str(name or f"item {key + 1}")


def check_references(spec: TeamSpec, *, tools: Collection[str], providers: Collection[str]) -> None:
    """Raise InvalidTeam unless every name in the team leads somewhere."""
    slugs = [agent.slug for agent in spec.agents]
    problems = [f"Two agents have the slug “{slug}”." for slug in _repeated(slugs)]
    if spec.entry not in slugs:
        problems.append(f"The entry agent “{spec.entry}” is not in the team.")
    for agent in spec.agents:
        targets = [handoff.to for handoff in agent.handoffs]
        faults = [
            *(f"hands off to “{slug}”, which is not in the team" for slug in targets if slug not in slugs),
            *(f"has two handoffs to “{slug}”" for slug in _repeated(targets)),
            *(f"lists the tool “{name}” twice" for name in _repeated(agent.tools)),
            *(
                f"uses the unknown tool “{name}” (choose from {', '.join(sorted(tools))})"
                for name in agent.tools
                if name not in tools
            ),
        ]
        if agent.slug in targets:
            faults.append("hands off to itself")
        if agent.provider and agent.provider not in providers:
            faults.append(f"uses the provider “{agent.provider}”, which must first be added in the admin")
        problems += [f"The agent “{agent.slug}” {fault}." for fault in faults]
    if problems:
        raise InvalidTeam(*problems)


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
