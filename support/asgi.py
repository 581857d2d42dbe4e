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
from support.studio.consumer import PlaygroundConsumer  # noqa: E402

_api = BareHandler()
_deny = WebsocketDenier.as_asgi()


async def _http(scope: Any, receive: Any, send: Any) -> None:
    await (_api if scope["path"].startswith("/api/") else _pages)(scope, receive, send)


def _for_staff(consumer: Any) -> Any:
    """A cookie opens this socket, so no other site's page may, even one on another port of this host."""
    with_cookies = CookieMiddleware(consumer.as_asgi())

    async def same_origin_only(scope: Any, receive: Any, send: Any) -> None:
        headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
        origin = headers.get(b"origin", "")
        is_ours = origin and (
            origin == settings.PUBLIC_URL or urlsplit(origin).netloc == headers.get(b"host")
        )
        await (with_cookies if is_ours else _deny)(scope, receive, send)

    return same_origin_only


_sockets = [
    path("ws/chat", ChatConsumer.as_asgi()),
    path("ws/console", _for_staff(ConsoleConsumer)),
    path("ws/playground/<int:pk>", _for_staff(PlaygroundConsumer)),
    re_path("", _deny),
]
application = ProtocolTypeRouter(
    {"http": with_body_limit(_http), "websocket": URLRouter(_sockets), "lifespan": lifespan}
)
