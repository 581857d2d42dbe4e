"""The console's socket. It redraws its screen from the database, and sends what differs."""

import asyncio
import json
import logging
import time
from contextlib import suppress
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import Error as DatabaseError
from django.http import Http404
from django.utils import translation
from uvicorn.protocols.utils import ClientDisconnected

from support.accounts.actions import display_name
from support.conversations.notices import STAFF_GROUP, TYPING_SECONDS, announce_typing, group_of
from support.core.database import in_database, on_database_thread
from support.core.log_context import note_in_logs
from support.core.sockets import Consumer

from .feed import Feed

logger = logging.getLogger(__name__)

LOOK_ANYWAY_SECONDS = 3
REST_SECONDS = 0.1
PULSE_SECONDS = 8
"""The page takes a longer silence for a lost connection."""
MAX_FRAME_CHARACTERS = 200


class ConsoleConsumer(Consumer):
    _redrawing: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        await self.accept()
        self._feed, self._woken = Feed(self.query.get("page", "")), asyncio.Event()
        self._look_at = self._typed_at = self._sent_at = 0.0
        await self.join(STAFF_GROUP)
        self._redrawing = asyncio.create_task(self._keep_drawn())

    def stop_tasks(self) -> None:
        if self._redrawing:
            self._redrawing.cancel()
            on_database_thread(self._feed.leave)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        with suppress(ValueError):
            match json.loads((text_data or "")[:MAX_FRAME_CHARACTERS]):
                case {"visible": bool(is_visible)} if is_visible != self._feed.is_visible:
                    self._feed.is_visible = is_visible
                    await self.desk_changed()
                case {"typing": str(what)}:
                    self._announce_typing(is_reply=what == "reply")

    async def desk_changed(self, notice: Any = None) -> None:
        self._look_at = 0
        self._woken.set()

    async def conversation_changed(self, notice: Any) -> None:
        self._feed.following.conversation_changed(notice)
        await self.desk_changed()

    async def draft_changed(self, notice: Any) -> None:
        self._feed.following.draft_changed(notice)
        self._woken.set()

    async def someone_typing(self, notice: Any) -> None:
        self._feed.note_typing(notice)
        self._woken.set()

    def _announce_typing(self, *, is_reply: bool) -> None:
        screen = self._feed.screen
        if screen and screen.conversation and time.monotonic() - self._typed_at > TYPING_SECONDS / 5:
            self._typed_at, user = time.monotonic(), screen.context["user"]
            is_public = is_reply and screen.conversation.operator_id == user.pk
            role = "operator" if is_public else "colleague"
            announce_typing(screen.conversation.pk, role, name=display_name(user), user_id=user.pk)

    async def _keep_drawn(self) -> None:
        try:
            while True:
                self._woken.clear()
                await self._draw()
                await asyncio.sleep(REST_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._woken.wait(), max(0, self._look_at - time.monotonic()))
        except ClientDisconnected:
            pass
        except (PermissionDenied, Http404):
            await self.close(4403)
        except Exception as error:
            logger.warning(
                "The console could not be drawn: %s", error, exc_info=not isinstance(error, DatabaseError)
            )
            await self.close(1013)  # The page says so, and tries again.

    async def _draw(self) -> None:
        html, now = "", time.monotonic()
        if now >= self._look_at:
            self._look_at = now + LOOK_ANYWAY_SECONDS
            html = await in_database(self._read)
        with translation.override(self.language):
            html += self._feed.activity()
        if html or now - self._sent_at > PULSE_SECONDS:
            self._sent_at = now
            await self.send(html or " ")
        conversation = self._feed.screen and self._feed.screen.conversation
        if conversation and (group := group_of(conversation.pk)) not in self.joined:
            note_in_logs(conversation_id=conversation.pk)
            await self.join(group)
            await self.desk_changed()  # For what happened between reading and joining.

    def _read(self) -> str:
        with translation.override(self.language):
            return self._feed.read(self.session_user())  # Each time, so that logging out ends the feed.
