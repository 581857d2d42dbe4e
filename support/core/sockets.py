from typing import Any
from urllib.parse import parse_qsl

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer


class Consumer(AsyncWebsocketConsumer):
    """A socket that queries only through `in_database`, and ignores notices that it has no handler for."""

    is_closing = False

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
        await self.channel_layer.group_add(group, self.channel_name)
        self.groups.append(group)  # Channels leaves these on disconnect.

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.scope["query_string"].decode("latin-1")))
