"""Claim a turn, run it through the engine, and commit it."""

from contextlib import aclosing, suppress
from uuid import UUID

from django.db import IntegrityError

from agents_app.runtime.tools import StopTurn
from agents_app.runtime.turn import run_turn
from agents_app.runtime.values import Delta, Discard, Entry, Kind, ModelInput, Outcome, Step, ToolStarted
from support.core.database import in_database
from support.core.log_context import note_in_logs
from support.refunds.requests import release_payouts

from .attempt import Attempt, Stale
from .heartbeat import kept_alive
from .lease import claim_turn
from .models import Turn
from .tools import LiveTools

MAX_RESTARTS = 2


async def run_due_turn(conversation_id: UUID | str) -> None:
    epoch = None
    for restarts in range(MAX_RESTARTS + 1):
        claim = await in_database(claim_turn, conversation_id, held_epoch=epoch)
        if claim is None:
            return
        epoch = claim.epoch
        note_in_logs(conversation_id=claim.conversation_id, turn_id=claim.key.hex)
        attempt = Attempt(claim, may_restart=restarts < MAX_RESTARTS)
        try:
            await in_database(attempt.commit, await _run(attempt))
            return
        except StopTurn as stop:
            outcome = Turn.Outcome.STOPPED if isinstance(stop, Stale) else Turn.Outcome.RESTARTED
            with suppress(IntegrityError):  # Its conversation has been erased.
                await in_database(attempt.store_trace, outcome)
            if isinstance(stop, Stale):
                return
        finally:
            if attempt.refund_ids:
                await in_database(release_payouts, attempt.refund_ids)


async def _run(attempt: Attempt) -> Outcome:
    claim, draft, has_spoken = attempt.claim, attempt.draft, False
    outputs = run_turn(
        claim.spec, claim.owner, claim.transcript, claim.context, LiveTools(attempt).handlers()
    )
    async with kept_alive(attempt), aclosing(outputs):
        async for output in outputs:
            match output:
                case Step():
                    attempt.steps.append(output)
                case ModelInput():
                    attempt.calls.append(output)
                case ToolStarted():
                    attempt.running_tool = output
                case Entry():
                    attempt.add(output)
                    if output.kind == Kind.AGENT:
                        draft.end_message()
                    elif output.kind == Kind.HANDOFF:
                        draft.show_handoff(output)
                case Delta():
                    if not has_spoken:
                        await in_database(attempt.check_now)
                        has_spoken, attempt.may_restart = True, False
                    draft.add(output)
                case Discard():
                    draft.discard()
                case Outcome():
                    outcome = output
    return outcome
