from datetime import datetime

from agents_app.runtime.values import Step, milliseconds_since

from .lease import Claim
from .models import Turn


def store_trace(
    claim: Claim,
    outcome: Turn.Outcome,
    steps: list[Step],
    started_at: datetime,
    *,
    needs_review: bool = False,
    raw_calls: str | None = None,
) -> None:
    Turn.objects.create(
        conversation_id=claim.conversation_id,
        release_id=claim.release_id,
        outcome=outcome,
        needs_review=needs_review,
        started_at=started_at,
        duration_ms=max(0, round(milliseconds_since(started_at))),
        steps=[vars(step) | {"at": step.at.isoformat()} for step in steps],
        input_tokens=sum(step.input_tokens for step in steps),
        output_tokens=sum(step.output_tokens for step in steps),
        cost=sum(step.cost for step in steps),
        read_through=claim.transcript.entries[-1].seq,
        answered_before=claim.transcript.answered_through,
        raw_calls=raw_calls,
    )
