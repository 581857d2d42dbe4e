"""What each of a turn's model calls was sent, and answered."""

import json
from collections.abc import Callable, Collection, Sequence
from datetime import timedelta
from functools import cache, reduce
from typing import Any

from django.conf import settings
from django.utils import timezone

from agents_app.guardrails.masking import changed_json
from agents_app.runtime.values import ModelInput
from agents_app.spec.team import TeamSpec

from .models import HAS_RAW_CALLS, Turn

EXPIRED_AT_ONCE = 500
_STRUCTURE = ("type", "role", "name", "id", "call_id", "status")
_JSON = ("arguments", "output")


def as_stored(calls: Sequence[ModelInput], spec: TeamSpec, spared: Collection[str]) -> str | None:
    """What any rule of the team masks anywhere is masked throughout, so no copy of it is kept here."""
    stored = [dict(vars(call)) for call in calls]
    if rules := [rule for rule in spec.all_rules if rule.action == "mask"]:
        # Cached, since each call repeats the one before.
        hide = cache(lambda text: reduce(lambda text, rule: rule.masked(text, spared), rules, text))
        for call in stored:
            call |= {part: _hidden(call[part], hide) for part in ("instructions", "items", "response")}
    return json.dumps(stored, default=str) if stored else None


def _hidden(value: Any, hide: Callable[[str], str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _hidden(item, hide, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_hidden(item, hide) for item in value]
    if not isinstance(value, str) or key in _STRUCTURE:
        return value
    return changed_json(value, hide) if key in _JSON else hide(value)


def raw_calls_of(turn: Turn) -> list[ModelInput]:
    """One for each of its model steps, in order, or none."""
    return [ModelInput(**call) for call in json.loads(turn.raw_calls or "[]")]


def forget_old_raw_calls() -> None:
    old = Turn.objects.filter(
        HAS_RAW_CALLS, started_at__lt=timezone.now() - timedelta(settings.RAW_CALL_DAYS)
    )
    if due := list(old.values_list("pk", flat=True)[:EXPIRED_AT_ONCE]):
        Turn.objects.filter(pk__in=due).update(raw_calls=None)
