"""Keep this process's running turns leased, and stop those that have become pointless."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agents_app.runtime.tools import StopTurn
from support.core.loop import process_loop

from .attempt import ERASED, Attempt
from .lease import renew_leases

_running: dict[asyncio.Timeout, Attempt] = {}
_verdicts: dict[asyncio.Timeout, StopTurn] = {}


@asynccontextmanager
async def kept_alive(attempt: Attempt) -> AsyncIterator[None]:
    """Inside this block the lease is renewed, and a takeover or a newer message raises StopTurn."""
    scope = asyncio.timeout(None)
    try:
        async with scope:
            _running[scope] = attempt
            yield
    except TimeoutError:
        if scope.expired():
            raise _verdicts[scope] from None
        raise
    finally:
        _running.pop(scope, None)
        _verdicts.pop(scope, None)


def running_turns() -> int:
    return len(_running)


def beat() -> None:
    running = _running.copy()
    if not running:
        return
    claims = sorted((attempt.claim for attempt in running.values()), key=lambda claim: claim.epoch)
    states = renew_leases({claim.conversation_id: claim.epoch for claim in claims})
    for scope, attempt in running.items():
        state = states.get(attempt.claim.conversation_id, ERASED)
        process_loop().call_soon_threadsafe(_judge, scope, attempt, *state)


def _judge(scope: asyncio.Timeout, attempt: Attempt, epoch: int, last_customer_seq: int) -> None:
    if scope in _running and scope not in _verdicts:
        try:
            attempt.check(epoch, last_customer_seq)
        except StopTurn as stop:
            _verdicts[scope] = stop
            scope.reschedule(0)
