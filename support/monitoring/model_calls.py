"""Read a stored turn's steps."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from agents_app.definitions.models import Provider
from agents_app.runtime.values import Step


def steps_in(stored: Iterable[dict[str, Any]]) -> list[Step]:
    return [replace(Step(**step), at=datetime.fromisoformat(step["at"])) for step in stored]


def result_of(step: Step) -> str:
    """One of a few fixed words. A step's own `result` may name what a model or a customer wrote."""
    if not step.has_ended:
        return "interrupted"
    if step.kind == "model":
        return "ok" if step.ok else "error"
    return "passed" if step.ok else "error" if step.result.startswith("could not check") else "matched"


def fallbacks() -> dict[str, str]:
    return dict(Provider.objects.exclude(fallback=None).values_list("name", "fallback__name"))


def failovers(steps: Iterable[Step], fallback_of: Mapping[str, str]) -> Iterator[str]:
    """The providers that a turn gave up for their fallbacks."""
    failing: set[str] = set()
    for call in (step for step in steps if step.kind == "model"):
        given_up = {name for name in failing if fallback_of.get(name) == call.detail}
        yield from given_up
        failing -= {*given_up, call.detail}
        if result_of(call) == "error":
            failing.add(call.detail)
