"""Find sockets whose latest notice was lost, with one query for all of this process's sockets."""

import asyncio
import logging
from collections.abc import Collection
from typing import Protocol
from uuid import UUID

from support.conversations.models import Conversation
from support.conversations.screen import Screen
from support.core.database import in_database

logger = logging.getLogger(__name__)

INTERVAL_SECONDS = 2


class Socket(Protocol):
    conversation_id: UUID
    screen: Screen

    async def catch_up(self) -> None: ...


_sockets: dict[Socket, asyncio.Task[None] | None] = {}
"""Each with the catch-up that it was last given."""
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
        except Exception as error:
            logger.warning("Open chats could not be checked: %s", error)
            continue
        for socket, catching_up in _sockets.items():
            last_seq, epoch = latest.get(socket.conversation_id, (0, 0))
            is_behind = last_seq > socket.screen.cursor or epoch > socket.screen.epoch
            # In a task of its own, so that one client that has stopped reading holds up no other.
            if is_behind and (catching_up is None or catching_up.done()):
                _sockets[socket] = asyncio.create_task(socket.catch_up())


def _positions(ids: Collection[UUID]) -> dict[UUID, tuple[int, int]]:
    rows = Conversation.objects.filter(pk__in=ids).values_list("pk", "last_seq", "epoch")
    return {pk: (last_seq, epoch) for pk, last_seq, epoch in rows}
