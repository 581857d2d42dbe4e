"""The console's socket. It redraws its screen from the database, and sends the panes that differ."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import Error as DatabaseError
from django.http import Http404
from django.urls import resolve

from support.conversations.notices import STAFF_GROUP, group_of
from support.core.database import in_database
from support.core.sockets import Consumer

from .screens import SCREENS

logger = logging.getLogger(__name__)

LOOK_ANYWAY_SECONDS = 3
REST_SECONDS = 0.15


class ConsoleConsumer(Consumer):
    _redrawing: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        await self.accept()
        self._changed = asyncio.Event()
        await self.join(STAFF_GROUP)
        self._redrawing = asyncio.create_task(self._keep_drawn())

    def stop_tasks(self) -> None:
        if self._redrawing:
            self._redrawing.cancel()

    async def desk_changed(self, notice: Any) -> None:
        self._changed.set()

    conversation_changed = desk_changed

    async def _keep_drawn(self) -> None:
        drawn: dict[str, str] = {}
        while True:
            self._changed.clear()
            try:
                panes, group = await in_database(self._draw)
            except (PermissionDenied, Http404):
                await self.close(4403)
                return
            except DatabaseError as error:
                logger.warning("The console could not be drawn: %s", error)
                await self.close(1013)  # The page says so, and tries again.
                return
            if changed := [html for name, html in panes.items() if html != drawn.get(name)]:
                await self.send("".join(changed))
            drawn = panes
            if group and group not in self.joined:
                await self.join(group)
                continue
            await asyncio.sleep(REST_SECONDS)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), LOOK_ANYWAY_SECONDS)

    def _draw(self) -> tuple[dict[str, str], str | None]:
        # Checked each time, so that logging out or losing a role ends the feed.
        user = self.session_user()
        match = resolve(self.query.get("page", ""))
        if match.namespace != "console" or match.url_name not in SCREENS:
            raise PermissionDenied
        screen = SCREENS[match.url_name](user, **match.kwargs)
        return screen.render_panes(), group_of(screen.conversation_id) if screen.conversation_id else None
