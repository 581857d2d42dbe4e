import logging
from datetime import datetime

from agents_app.definitions.prepared import insert
from agents_app.runtime.values import Step, milliseconds_since
from support.budgets.charges import charge_for

from .lease import Claim
from .models import Turn

logger = logging.getLogger(__name__)
_LOGGED = ("outcome", "duration_ms", "input_tokens", "output_tokens", "cost")


def store_trace(
    claim: Claim,
    outcome: Turn.Outcome,
    steps: list[Step],
    started_at: datetime,
    *,
    needs_review: bool = False,
    raw_calls: str | None = None,
) -> None:
    tokens, cost = charge_for(steps, claim.context.endpoints)
    turn = Turn(
        key=claim.key,
        stage=Turn.Stage.TO_COUNT,
        charged_tokens=tokens,
        charged_cost=cost,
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
    insert(turn)
    logger.info("A turn has ended.", extra={"figures": {name: getattr(turn, name) for name in _LOGGED}})
