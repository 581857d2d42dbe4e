"""When the live release need not play a case again."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from django.db.models import Q, Sum
from django.utils import timezone

from agents_app.definitions.tools import own_tools_of
from agents_app.runtime.tools import ToolSpec
from agents_app.runtime.values import Endpoint
from agents_app.spec.team import TeamSpec
from support.desk.hours import next_opening
from support.desk.models import DeskSettings
from support.knowledge.models import Article
from support.refunds.models import RefundPolicy

from .models import Result

_VERSION = version("switchboard")
_OUTCOME = ("state", "scores", "checks", "destination", "timeline", "turn_ms", "tokens", "cost")


def fingerprint(result: Result, spec: TeamSpec, endpoints: Mapping[str, Endpoint]) -> str:
    """The day is in it, since agents are told the date and a provider may change its model unannounced."""
    articles = Article.objects.filter(Q(team=result.run.team_id) | Q(team=None), is_hidden=False)
    depends_on = [
        (_VERSION, timezone.now().date(), spec.digest, result.data, result.conversation_id),
        {name: replace(endpoint, api_key="") for name, endpoint in endpoints.items()},
        list(RefundPolicy.objects.order_by("currency").values()),
        next_opening(DeskSettings.current()),  # A customer who is queued is told it.
        articles.aggregate(Sum("stamp")),
        [_as_it_behaves(tool) for tool in own_tools_of(spec).values()],
    ]
    return hashlib.sha256(json.dumps(depends_on, default=repr, sort_keys=True).encode()).hexdigest()


def _as_it_behaves(tool: ToolSpec) -> dict[str, Any]:
    terms = {name: value for name, value in vars(tool).items() if not callable(value)}
    return terms | {"arguments": tool.arguments.model_json_schema()}


def earlier_outcome(fingerprint: str) -> dict[str, Any] | None:
    ran = Result.objects.filter(fingerprint=fingerprint, state__in=[Result.State.PASSED, Result.State.FAILED])
    outcome = ran.order_by("-pk").values(*_OUTCOME).first()
    return {**outcome, "is_reused": True} if outcome else None
