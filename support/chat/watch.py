"""Find sockets whose latest notice was lost or whose queue has moved, for all of this process at once."""

import asyncio
import logging
from collections.abc import Collection
from typing import Protocol
from uuid import UUID

from support.conversations.customer_view import Frame
from support.conversations.models import Conversation
from support.conversations.screen import Screen
from support.core.database import in_database

from .waiting import queue_frames

logger = logging.getLogger(__name__)

INTERVAL_SECONDS = 2


class Socket(Protocol):
    conversation_id: UUID
    screen: Screen
    queue_frame: Frame | None

    @property
    def follows_queue(self) -> bool: ...

    async def catch_up(self) -> None: ...

    async def show_queue(self, frame: Frame | None) -> None: ...


_sockets: dict[Socket, asyncio.Task[None] | None] = {}
"""Each with the task that it was last given."""
_watcher: asyncio.Task[None] | None = None


def add(socket: Socket) -> None:
    global _watcher
    _sockets[socket] = None
    if _watcher is None or _watcher.done():
        _watcher = asyncio.create_task(_watch())


def remove(socket: Socket) -> None:
    if catching_up := _sockets.pop(socket, None):
        catching_up.cancel()


async def _watch() -> None:
    while _sockets:
        await asyncio.sleep(INTERVAL_SECONDS)
        try:
            latest = await in_database(_positions, {socket.conversation_id for socket in _sockets})
            queued = {socket.conversation_id for socket in _sockets if socket.follows_queue}
            places = await in_database(queue_frames, queued) if queued else {}
        except Exception as error:
            logger.warning("Open chats could not be checked: %s", error)
            continue
        for socket, catching_up in _sockets.items():
            if catching_up and not catching_up.done():
                continue
            last_seq, epoch = latest.get(socket.conversation_id, (0, 0))
            is_gone = socket.conversation_id not in latest
            # In a task of its own, so that one client that has stopped reading holds up no other.
            if is_gone or last_seq > socket.screen.cursor or epoch > socket.screen.epoch:
                _sockets[socket] = asyncio.create_task(socket.catch_up())
            elif (place := places.get(socket.conversation_id)) and place != socket.queue_frame:
                _sockets[socket] = asyncio.create_task(socket.show_queue(place))


def _positions(ids: Collection[UUID]) -> dict[UUID, tuple[int, int]]:
    rows = Conversation.objects.filter(pk__in=ids).values_list("pk", "last_seq", "epoch")
    return {pk: (last_seq, epoch) for pk, last_seq, epoch in rows}
