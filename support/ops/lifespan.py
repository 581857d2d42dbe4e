"""What a web process does as it starts and stops."""

import asyncio
from contextlib import nullcontext
from importlib import import_module
from typing import Any

from django.conf import settings

from support.core.background import wait_until_idle
from support.core.loop import adopt_running_loop
from support.monitoring.workers import heartbeat

from .housekeeping import housekeeping

DRAIN_SECONDS = 10


async def lifespan(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    adopt_running_loop()
    if settings.EMBEDDED:
        import_module("support.turns.tasks")  # Now, or the first customer would wait for it.
    with housekeeping() if settings.EMBEDDED else nullcontext():
        await send({"type": "lifespan.startup.complete"})
        await receive()
        # A turn that takes longer is cut off, and the sweeper runs it again at the next start.
        await asyncio.to_thread(wait_until_idle, DRAIN_SECONDS)
    await asyncio.to_thread(heartbeat.stop)
    await send({"type": "lifespan.shutdown.complete"})
