import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl

from channels.consumer import get_handler_name
from channels.exceptions import StopConsumer
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.layers import get_channel_layer
from channels.utils import await_many_dispatch
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

from .sessions import user_of

logger = logging.getLogger(__name__)

LAYER_TIMEOUT_SECONDS = 2


@asynccontextmanager
async def _best_effort() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(LAYER_TIMEOUT_SECONDS):
            yield
    except Exception as error:
        logger.warning("A socket goes without notices, and reads the database instead: %r", error)


class Consumer(AsyncWebsocketConsumer):
    """A socket that also works while the channel layer is down, and queries only through `in_database`."""

    channel_name = ""
    is_closing = False

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.scope, self.base_send, self.channel_layer = scope, send, get_channel_layer()
        self.joined: set[str] = set()
        async with _best_effort():
            self.channel_name = await self.channel_layer.new_channel()
        sources = [receive, self._next_notice] if self.channel_name else [receive]
        try:
            with suppress(StopConsumer):
                await await_many_dispatch(sources, self.dispatch)
        finally:
            self.stop_tasks()
            for group in self.joined if self.channel_name else ():
                async with _best_effort():
                    await self.channel_layer.group_discard(group, self.channel_name)

    def stop_tasks(self) -> None:
        """Called however the socket ends."""

    async def _next_notice(self) -> Any:
        return await self.channel_layer.receive(self.channel_name)

    async def dispatch(self, message: dict[str, Any]) -> None:
        if self.is_closing and message["type"] != "websocket.disconnect":
            return
        # Channels' own would visit a thread before each message, to close connections that we never open.
        if handler := getattr(self, get_handler_name(message), None):
            await handler(message)

    async def close(self, code: int | None = None, reason: str | None = None) -> None:
        self.is_closing = True
        await super().close(code, reason)

    async def join(self, group: str) -> None:
        self.joined.add(group)
        if self.channel_name:
            async with _best_effort():
                await self.channel_layer.group_add(group, self.channel_name)

    def session_user(self) -> User:
        """Who is logged in right now. For a socket that is opened with a cookie; it queries the database."""
        if (user := user_of(self.scope["cookies"])) is None:
            raise PermissionDenied
        return user

    @property
    def language(self) -> str:
        """For a staff page's socket. No middleware runs here, so the page says which language it is in."""
        wanted = self.query.get("language", "")
        return wanted if wanted in dict(settings.LANGUAGES) else settings.LANGUAGE_CODE

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.scope["query_string"].decode("latin-1")))
