import os
from typing import Any
from urllib.parse import urlsplit

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import WebsocketDenier
from channels.sessions import CookieMiddleware
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.urls import path, re_path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "support.settings")
_pages = get_asgi_application()

from support.api.handler import BareHandler  # noqa: E402
from support.chat.consumer import ChatConsumer  # noqa: E402 - These need Django set up.
from support.console.consumer import ConsoleConsumer  # noqa: E402
from support.ops.body_limit import with_body_limit  # noqa: E402
from support.ops.lifespan import lifespan  # noqa: E402

_api = BareHandler()
_deny = WebsocketDenier.as_asgi()
_console = CookieMiddleware(ConsoleConsumer.as_asgi())


async def _http(scope: Any, receive: Any, send: Any) -> None:
    await (_api if scope["path"].startswith("/api/") else _pages)(scope, receive, send)


async def _same_origin_console(scope: Any, receive: Any, send: Any) -> None:
    """A cookie opens this socket, so no other site's page may, even one on another port of this host."""
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    origin = headers.get(b"origin", "")
    is_ours = origin and (origin == settings.PUBLIC_URL or urlsplit(origin).netloc == headers.get(b"host"))
    await (_console if is_ours else _deny)(scope, receive, send)


_sockets = [
    path("ws/chat", ChatConsumer.as_asgi()),
    path("ws/console", _same_origin_console),  # type: ignore[arg-type]
    re_path("", _deny),
]
application = ProtocolTypeRouter(
    {"http": with_body_limit(_http), "websocket": URLRouter(_sockets), "lifespan": lifespan}
)
