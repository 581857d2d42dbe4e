from datetime import datetime
from types import SimpleNamespace
from typing import Any
from uuid import UUID

from django.http import Http404, QueryDict
from ninja import Router
from pydantic import BaseModel, Field

from support.review.actions import current_summary
from support.review.filters import Filter
from support.review.models import PERSON, Outcome, Reason
from support.review.records import summary_records, with_events, with_turns, with_verdicts
from support.review.sweeping import require_summaries

from .access import VIEW, ApiRequest, Key
from .schemas import PAGE_SIZE, Limit, Page, page_of

router = Router(tags=["transcripts"], auth=Key(VIEW))

_FILTERS = [
    {"in": "query", "name": name, "description": str(field.help_text), "schema": {"type": "string"}}
    for name, field in Filter(QueryDict()).fields.items()
]


class ContactOut(BaseModel):
    external_id: str | None
    name: str
    email: str


class Spending(BaseModel):
    input_tokens: int
    output_tokens: int
    cost: float


class SummaryOut(Spending):
    id: UUID
    team: str
    customer: ContactOut
    started_at: datetime
    updated_at: datetime
    outcome: Outcome
    needed_person: bool
    route: list[str] = Field(description=f"Agents' slugs in order, and `{PERSON}`.")
    agents: list[str]
    releases: list[int] = Field(description="Their numbers.")
    refunds: list[str] = Field(description="Their statuses.")
    rating: int | None
    messages: int
    guardrail_hits: int
    failed_turns: int
    first_reply_ms: int | None
    suspicion: int
    reasons: list[Reason]
    last_seq: int
    tags: list[str]
    reviewed: bool
    reviewed_by: str | None


class LineOut(BaseModel):
    seq: int
    at: datetime
    kind: str
    author: str
    text: str
    data: dict[str, Any]


class StepOut(Spending):
    kind: str = Field(description="`model` or `rule`.")
    agent: str
    name: str
    detail: str
    result: str
    ok: bool
    at: datetime
    duration_ms: float


class TurnOut(Spending):
    release: int
    outcome: str
    started_at: datetime
    duration_ms: int
    steps: list[StepOut]


class VerdictOut(BaseModel):
    seq: int = Field(description="The last line that the turn read.")
    by: str
    at: datetime
    is_good: bool
    right_agent: str
    reason: str


class TranscriptOut(SummaryOut):
    events: list[LineOut]
    verdicts: list[VerdictOut]
    turns: list[TurnOut]


@router.get("", response=Page[SummaryOut], openapi_extra={"parameters": _FILTERS})
def list_transcripts(request: ApiRequest, after: UUID | None = None, limit: Limit = PAGE_SIZE) -> Any:
    """Conversations, newest first. 422 for a filter that is not understood."""
    require_summaries()
    ids = Filter(request.GET, beside=["after", "limit"]).selection().first(limit + 1, after)
    rows = [SimpleNamespace(**record) for record in summary_records(ids)]
    return page_of(request, rows, limit, cursor="id", present=vars)


@router.get("/{uuid:id}", response=TranscriptOut)
def read_transcript(request: ApiRequest, id: UUID) -> Any:
    """One conversation with all its lines, and the figures of each turn's model calls and rule checks."""
    if current_summary(id) is None:
        raise Http404
    return with_turns(with_verdicts(with_events(summary_records([id]))))[0]
