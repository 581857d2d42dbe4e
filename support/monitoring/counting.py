"""Add each stored turn, once, to the day's spending and to the counters. A turn itself pays for neither."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.conf import settings
from django.db import transaction

from agents_app.runtime.values import Step
from support.budgets.models import Budget
from support.budgets.spending import record_charges
from support.turns.models import Turn

from .model_calls import failovers, fallbacks, result_of, steps_in
from .models import Counter

BATCH = 500
BUCKET_SECONDS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60, 120, 300)
_READ = ("pk", "release__team__slug", "outcome", "duration_ms", "steps")
_CHARGE = ("started_at", "charged_tokens", "charged_cost")


class Increments:
    def __init__(self) -> None:
        self._amounts: defaultdict[tuple[str, tuple[tuple[str, str], ...]], float] = defaultdict(float)

    def add(self, name: str, amount: float = 1, /, **labels: str) -> None:
        self._amounts[name, tuple(labels.items())] += amount

    def observe(self, name: str, milliseconds: float, /, **labels: str) -> None:
        """Only its own bucket is stored. They are summed as they are read."""
        seconds = max(0, milliseconds / 1000)
        bound = next((str(float(each)) for each in BUCKET_SECONDS if seconds <= each), "+Inf")
        self.add(f"{name}_bucket", le=bound, **labels)
        self.add(f"{name}_sum", seconds, **labels)

    def store(self) -> None:
        stored = {(row.name, row.labels): row.value for row in Counter.objects.all()}
        rows = []
        for (name, pairs), amount in self._amounts.items():
            labels = Counter.key(dict(pairs))
            rows.append(Counter(name=name, labels=labels, value=stored.get((name, labels), 0) + amount))
        Counter.objects.bulk_create(
            rows, update_conflicts=True, unique_fields=["name", "labels"], update_fields=["value"]
        )


def count_turns() -> int:
    """Count one batch, and return its size."""
    if not Turn.is_any_at(Turn.Stage.TO_COUNT):
        return 0
    Budget.objects.get_or_create(pk=1)
    with transaction.atomic():
        # One process counts at a time. Turns only read this row, so none waits for it.
        if not Budget.objects.select_for_update(skip_locked=True):
            return 0
        waiting = Turn.at_stage(Turn.Stage.TO_COUNT)
        free = waiting.select_for_update(skip_locked=True, of=["self"], no_key=True)
        turns = list(free.values_list(*_READ, *_CHARGE)[:BATCH])
        increments, fallback_of = Increments(), fallbacks()
        for _, team, outcome, duration_ms, steps, *_charge in turns:
            increments.add("turns", team=team, outcome=outcome)
            increments.observe("turn_duration_seconds", duration_ms, team=team)
            _count_steps(increments, steps_in(steps), fallback_of)
        increments.store()
        record_charges(turn[len(_READ) :] for turn in turns)
        stage = Turn.Stage.TO_EXPORT if settings.TRACE_RECEIVER else Turn.Stage.DONE
        Turn.objects.filter(pk__in=[turn[0] for turn in turns]).update(stage=stage)
    return len(turns)


def _count_steps(increments: Increments, steps: Sequence[Step], fallback_of: Mapping[str, str]) -> None:
    for step in steps:
        if step.kind != "model":
            increments.add("guardrail_checks", result=result_of(step))
            continue
        model = {"provider": step.detail, "model": step.name}
        increments.add("model_calls", result=result_of(step), **model)
        # Prometheus sees no rise in a series that begins at 1.
        increments.add("model_calls", 0, result="error", **model)
        increments.add("provider_failovers", 0, provider=step.detail)
        increments.add("model_tokens", max(0, step.input_tokens), direction="input", **model)
        increments.add("model_tokens", max(0, step.output_tokens), direction="output", **model)
        increments.add("model_cost", max(0, step.cost), **model)
        if step.ok:
            increments.observe("model_call_duration_seconds", step.duration_ms, provider=step.detail)
    for provider in failovers(steps, fallback_of):
        increments.add("provider_failovers", provider=provider)
