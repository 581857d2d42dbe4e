"""The Prometheus metrics. All come from the database, so every web process gives the same."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from prometheus_client import Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from agents_app.definitions.models import Team
from support.budgets.spending import today
from support.desk.models import DeskSettings
from support.desk.presence import online
from support.turns.models import Turn

from . import readings
from .counting import BUCKET_SECONDS
from .models import Counter

PREFIX = "switchboard_"
COUNTERS = {
    "turns": "Turns that have ended, by team and outcome.",
    "model_calls": "Calls to a model, each retry and each judge included.",
    "model_tokens": "Tokens, as providers have reported them.",
    "model_cost": "Their cost, in the currency of the providers' prices.",
    "provider_failovers": "Times that a turn gave a provider up for its fallback.",
    "guardrail_checks": "Checks by guardrail rules.",
}
HISTOGRAMS = {
    "turn_duration_seconds": "From a worker taking a turn to its end.",
    "model_call_duration_seconds": "Of calls that were answered.",
}
Series = dict[str, float]
"""Values by their labels, as Counter rows have them."""


def exposition() -> bytes:
    return generate_latest(_Desk())


class _Desk(Collector):
    def collect(self) -> Iterator[Metric]:
        stored = _stored_series()
        for name, meaning in COUNTERS.items():
            metric = Metric(PREFIX + name, meaning, "counter")
            for labels, value in sorted(stored[name].items()):
                metric.add_sample(f"{metric.name}_total", json.loads(labels), value)
            yield metric
        for name, meaning in HISTOGRAMS.items():
            metric = Metric(PREFIX + name, meaning, "histogram")
            for labels, total in sorted(stored[f"{name}_sum"].items()):
                _add_histogram(metric, json.loads(labels), stored[f"{name}_bucket"], total)
            yield metric
        for name, meaning, value in _gauges():
            yield GaugeMetricFamily(PREFIX + name, meaning, value)


def _stored_series() -> defaultdict[str, Series]:
    stored: defaultdict[str, Series] = defaultdict(dict)
    for team, outcome in product(Team.objects.values_list("slug", flat=True), Turn.Outcome.values):
        stored["turns"][Counter.key({"team": team, "outcome": outcome})] = 0
    for name, labels, value in Counter.objects.values_list("name", "labels", "value"):
        stored[name][labels] = value
    return stored


def _add_histogram(metric: Metric, labels: dict[str, str], buckets: Series, total: float) -> None:
    count = 0.0
    for bound in (*map(str, map(float, BUCKET_SECONDS)), "+Inf"):
        count += buckets.get(Counter.key(labels | {"le": bound}), 0)
        metric.add_sample(f"{metric.name}_bucket", labels | {"le": bound}, count)
    metric.add_sample(f"{metric.name}_count", labels, count)
    metric.add_sample(f"{metric.name}_sum", labels, total)


def _gauges() -> Iterator[tuple[str, str, float]]:
    yield "workers", "Processes that run turns and have a recent heartbeat.", len(readings.live_workers())
    yield "operators_online", "Operators who have the console open and are not away.", online().count()
    yield "agents_paused", "1 while the agents are paused.", DeskSettings.current().are_agents_paused
    for name, meaning, backlog in (
        ("due_turns", "Turns that wait for a worker.", readings.due_turns()),
        ("queued_conversations", "Conversations that wait for a person.", readings.queue()),
        ("waiting_approvals", "Requests that wait for an approver.", readings.waiting_approvals()),
        ("stuck_payouts", "Refunds that are not being paid as they should.", readings.stuck_payouts()),
        ("stuck_tool_calls", "Changes by tools that a person must settle.", readings.stuck_tool_calls()),
        ("failing_webhooks", "Webhook endpoints whose deliveries fail.", readings.failing_webhooks()),
        ("unsent_traces", "Turns that the trace receiver has yet to get.", readings.unsent_traces()),
    ):
        yield name, meaning, backlog.count
        yield f"{name}_oldest_seconds", "The age of the oldest of them, or 0.", backlog.seconds
    yield "refused_traces", "Turns that the trace receiver has refused.", readings.refused_traces()
    backup = readings.last_backup()
    yield "last_backup_timestamp_seconds", "When it was made, or 0.", backup.timestamp() if backup else 0
    now = today()
    yield "day_cost", "What today's budget has been charged.", now.used.cost
    yield "day_tokens", "Tokens that today's budget has been charged.", now.used.tokens
    yield "day_budget_used_ratio", "Of the nearest daily limit. From 1, people take over.", now.share
