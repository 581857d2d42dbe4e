"""How each provider has done in the latest turns. No call is made to find out."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from statistics import median

from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from agents_app.definitions.endpoints import load_endpoints, model_status
from agents_app.definitions.models import Provider
from agents_app.runtime.values import Step
from support.turns.models import Turn

from ..model_calls import failovers, fallbacks, result_of, steps_in
from .base import Finding, Level

RECENT = timedelta(hours=1)
RECENT_TURNS = 300
DOWN_AFTER = 3
FLAKY_SHARE = 0.1


@dataclass
class Record:
    name: str
    fallback: str = ""
    calls: list[Step] = field(default_factory=list)
    """Those that were answered or failed, oldest first."""
    failovers: int = 0

    @property
    def errors(self) -> list[Step]:
        return [call for call in self.calls if not call.ok]

    @property
    def last_error(self) -> Step | None:
        return next(reversed(self.errors), None)

    @property
    def seconds(self) -> tuple[float, float] | None:
        """The median and the slowest of its answers."""
        times = [call.duration_ms / 1000 for call in self.calls if call.ok]
        return (median(times), max(times)) if times else None

    @property
    def is_down(self) -> bool:
        return bool(self.calls) and not any(call.ok for call in self.calls[-DOWN_AFTER:])


def records() -> list[Record]:
    fallback_of, since = fallbacks(), timezone.now() - RECENT
    names = Provider.objects.values_list("name", flat=True)
    found = {name: Record(name, fallback_of.get(name, "")) for name in names}
    for started_at, stored in Turn.objects.order_by("-pk").values_list("started_at", "steps")[:RECENT_TURNS]:
        steps = steps_in(stored) if started_at >= since else []
        for step in steps:
            if step.kind == "model" and step.detail in found and result_of(step) != "interrupted":
                found[step.detail].calls.append(step)
        for name in failovers(steps, fallback_of):
            found[name].failovers += 1
    for record in found.values():
        record.calls.sort(key=lambda call: call.at)
    return list(found.values())


def providers(recent: list[Record]) -> Iterator[Finding]:
    url, status = reverse("admin:definitions_provider_changelist"), model_status()
    if status == "rehearsal":
        yield Finding(Level.OFF, _("The rehearsal model answers."))
    elif status == "missing":
        advice = _("Add a provider. Until then every chat goes to people.")
        yield Finding(Level.BAD, _("No language model is connected."), advice, url)
    elif problems := list(_problems(recent, url)):
        yield from problems
    elif any(record.calls for record in recent):
        yield Finding(Level.GOOD, _("The providers are answering."))
    else:
        yield Finding(Level.GOOD, _("No model has been called in the last hour."))


def _problems(recent: list[Record], url: str) -> Iterator[Finding]:
    usable, working = load_endpoints(), {record.name for record in recent if not record.is_down}
    for record in recent:
        if record.name not in usable and record.name != Provider.ENVIRONMENT:
            text = _("The key of “%(name)s” cannot be read.") % {"name": record.name}
            yield Finding(Level.BAD, text, _("SECRET_KEY has changed. Enter the provider's key again."), url)
        elif (error := record.last_error) is None:
            continue
        elif record.is_down:
            text = _("“%(name)s” is failing: %(cause)s.") % {"name": record.name, "cause": error.result}
            yield Finding(Level.WARN if record.fallback in working else Level.BAD, text, _advice(error), url)
        elif len(record.errors) >= max(DOWN_AFTER, FLAKY_SHARE * len(record.calls)):
            counts = {"name": record.name, "errors": len(record.errors), "calls": len(record.calls)}
            text = _("“%(name)s” has failed %(errors)s of its last %(calls)s calls.") % counts
            yield Finding(Level.WARN, text, _advice(error), url)


def _advice(error: Step) -> str:
    if error.result in ("HTTP 401", "HTTP 403"):
        return _("It refuses the key. Enter a valid one, and test the connection.")
    if error.result in ("HTTP 402", "HTTP 429"):
        return _("Its rate limit or your credit is used up. Raise it there, or set a fallback.")
    return _("Check its address and model, and test the connection. A fallback keeps agents answering.")
