"""What each of a turn's model calls was sent, and answered."""

import json
from collections.abc import Callable, Collection, Sequence
from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.utils import timezone

from agents_app.runtime.values import ModelInput
from agents_app.spec.team import TeamSpec

from .models import HAS_RAW_CALLS, Turn

EXPIRED_AT_ONCE = 500


def as_stored(calls: Sequence[ModelInput], spec: TeamSpec, spared: Collection[str]) -> str | None:
    """What any rule of the team masks anywhere is masked throughout, so no copy of it is kept here."""
    stored = [dict(vars(call)) for call in calls]
    for rule in (rule for rule in spec.all_rules if rule.action == "mask"):
        for call in stored:
            for part in ("items", "response"):
                call[part] = _each_text(call[part], partial(rule.masked, spared=spared))
    return json.dumps(stored, default=str) if stored else None


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def raw_calls_of(turn: Turn) -> list[ModelInput]:
    """One for each of its model steps, in order, or none."""
    return [ModelInput(**call) for call in json.loads(turn.raw_calls or "[]")]


def forget_old_raw_calls() -> None:
    old = Turn.objects.filter(
        HAS_RAW_CALLS, started_at__lt=timezone.now() - timedelta(settings.RAW_CALL_DAYS)
    )
    if due := list(old.values_list("pk", flat=True)[:EXPIRED_AT_ONCE]):
        Turn.objects.filter(pk__in=due).update(raw_calls=None)
