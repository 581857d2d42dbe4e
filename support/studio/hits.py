"""How often each guardrail rule has acted lately, counted from the transcripts."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db.models import Count, Q
from django.db.models.fields.json import KT
from django.utils import timezone

from agents_app.runtime.values import Kind
from support.conversations.models import Event

RECENT = timedelta(days=7)


def with_recent_hits(rules: Iterable[Any]) -> list[Any]:
    """Give each rule its `hits`, and its `failures` to check. Transcripts know a rule by its name."""
    lines = Event.objects.filter(kind=Kind.GUARDRAIL, at__gte=timezone.now() - RECENT)
    groups = lines.values_list("conversation__team", KT("data__rule")).order_by()
    counted = groups.annotate(total=Count("pk"), failed=Count("pk", filter=Q(data__action="failed")))
    counts = {(team, str(name)): (total - failed, failed) for team, name, total, failed in counted}
    rules = list(rules)
    for rule in rules:
        rule.hits, rule.failures = counts.get((rule.team_id, rule.name), (0, 0))
    return rules
