"""Send notices to sockets, in order, without ever making the sender wait."""

import asyncio
import contextvars
import logging
import time
from collections import deque
from typing import Any

from channels.layers import get_channel_layer

from .loop import process_loop

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 2

_outbox: deque[tuple[str, dict[str, Any], float]] = deque()
_sender: asyncio.Task[None] | None = None


def push(group: str, notice: dict[str, Any]) -> None:
    """Safe from any thread. A notice may be lost: sockets catch up from the database."""
    _outbox.append((group, notice, time.monotonic()))
    process_loop().call_soon_threadsafe(_ensure_sender, context=contextvars.Context())


def _ensure_sender() -> None:
    global _sender
    if _sender is None or _sender.done() or _sender.get_loop() is not asyncio.get_running_loop():
        _sender = asyncio.create_task(_send_all())


async def _send_all() -> None:
    while _outbox:
        group, notice, queued_at = _outbox.popleft()
        if time.monotonic() - queued_at > TIMEOUT_SECONDS:
            continue
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await get_channel_layer().group_send(group, notice)
        except Exception as error:
            logger.warning("A socket notice was lost: %r", error)
