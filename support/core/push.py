"""Carry notices to sockets, in order, without ever making the sender wait.

All that is waiting goes out as one message to every web process, which hands each notice to its own sockets.
A message for each would cost a round trip each, and fall ever further behind under load.
"""

import asyncio
import contextvars
import logging
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from channels.layers import get_channel_layer

from .loop import process_loop

logger = logging.getLogger(__name__)

Notice = dict[str, Any]
Listener = Callable[[Notice], None]

TIMEOUT_SECONDS = 2
MAX_AT_ONCE = 200
_WEB_PROCESSES = "web"

_outbox: deque[tuple[str, Notice, float]] = deque()
_listeners: dict[str, set[Listener]] = {}
_tasks: dict[object, asyncio.Task[None]] = {}


def push(group: str, notice: Notice) -> None:
    """Safe from any thread. A notice may be lost: sockets catch up from the database."""
    _outbox.append((group, notice, time.monotonic()))
    process_loop().call_soon_threadsafe(_keep_running, _send_all)


def listen(group: str, listener: Listener) -> None:
    """Listeners share a notice, so none may change it."""
    _listeners.setdefault(group, set()).add(listener)
    _keep_running(_receive_all)


def stop_listening(group: str, listener: Listener) -> None:
    _listeners[group].discard(listener)
    if not _listeners[group]:
        del _listeners[group]


def _keep_running(work: Callable[[], Any]) -> None:
    task = _tasks.get(work)
    if task is None or task.done() or task.get_loop() is not asyncio.get_running_loop():
        _tasks[work] = asyncio.create_task(work(), context=contextvars.Context())


async def _send_all() -> None:
    while _outbox:
        waiting = [_outbox.popleft() for _ in range(min(len(_outbox), MAX_AT_ONCE))]
        stale = time.monotonic() - TIMEOUT_SECONDS
        notices = [(group, notice) for group, notice, queued_at in waiting if queued_at > stale]
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await get_channel_layer().group_send(_WEB_PROCESSES, {"type": "notices", "notices": notices})
        except Exception as error:
            logger.warning("Socket notices were lost: %r", error)


async def _receive_all() -> None:
    layer, channel = get_channel_layer(), ""
    while True:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                channel = channel or await layer.new_channel()
                await layer.group_add(_WEB_PROCESSES, channel)
            for group, notice in (await layer.receive(channel))["notices"]:
                for listener in _listeners.get(group, ()):
                    listener(notice)
        except Exception as error:
            logger.warning("Sockets go without notices, and read the database instead: %r", error)
            await asyncio.sleep(TIMEOUT_SECONDS)
