"""Play a run's cases, in a worker or in a command. Importing this loads the engine."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import wait
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_noop

from support.core.database import in_database
from support.core.loop import submit

from .leases import Claim, claim_case, error, hand_in, renew
from .models import Run
from .playing import Play
from .progress import Progress, progress_of
from .report import Report
from .runs import CASES_AT_ONCE, LEASE, cancel_run

logger = logging.getLogger(__name__)

RENEW_SECONDS = 3
_CRASHED = gettext_noop("The case failed with an internal error. The server's log has the details.")


async def play_one(run_id: int) -> bool:
    """False if no case is free to play."""
    if not (claim := await in_database(claim_case, run_id)):
        return False
    if outcome := claim.known or await _play_while_ours(claim):
        await in_database(hand_in, claim, outcome)
    return True


async def _play_while_ours(claim: Claim) -> dict[str, Any] | None:
    playing = asyncio.create_task(_play(claim))
    try:
        while not (await asyncio.wait([playing], timeout=RENEW_SECONDS))[0]:
            if not await in_database(renew, claim):
                return None
        return playing.result()
    finally:
        playing.cancel()


async def _play(claim: Claim) -> dict[str, Any]:
    try:
        return await Play(
            claim.result.script, claim.spec, claim.result.run.team_id, claim.endpoints
        ).outcome()
    except Exception:
        logger.exception("A case failed")
        return error(_CRASHED)


async def _lane(run_id: int) -> None:
    while await play_one(run_id):
        pass


def run_to_end(run: Run, on_progress: Callable[[Progress], None] | None = None) -> Report:
    """Play the run in this process, outside any transaction. Ctrl-C cancels it."""
    rows = Run.objects.filter(pk=run.pk, state=Run.State.RUNNING)
    lanes = [submit(_lane(run.pk)) for _ in range(CASES_AT_ONCE)]
    try:
        while rows.update(held_until=timezone.now() + LEASE):
            for lane in wait(lanes, timeout=1).done:
                lane.result()
            if on_progress:
                on_progress(progress_of(run))
            if (
                all(lane.done() for lane in lanes) and rows.exists()
            ):  # A worker holds the rest, or has lost it.
                lanes = [submit(_after_a_pause(run.pk))]
    except BaseException:
        cancel_run(run)
        raise
    finally:
        for lane in lanes:
            lane.cancel()
    run.refresh_from_db()
    return Report(run)


async def _after_a_pause(run_id: int) -> None:
    await asyncio.sleep(0.2)
    await _lane(run_id)
