import os
from typing import Any

import django
from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import WebsocketDenier
from channels.sessions import CookieMiddleware
from django.urls import path, re_path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "support.settings")
django.setup(set_prefix=False)

from support.api.handler import BareHandler  # noqa: E402
from support.chat.consumer import ChatConsumer  # noqa: E402 - These need Django set up.
from support.console.consumer import ConsoleConsumer  # noqa: E402
from support.core.origins import is_own_page  # noqa: E402
from support.core.serving import Handler, with_static_files  # noqa: E402
from support.ops.body_limit import with_body_limit  # noqa: E402
from support.ops.lifespan import lifespan  # noqa: E402
from support.ops.proxy import with_https_only  # noqa: E402
from support.studio.consumer import PlaygroundConsumer  # noqa: E402

_pages = with_static_files(Handler())
_api = BareHandler()
_liveness = Handler(threads=1)  # Its own, since the others may all be waiting for a database that hangs.
_deny = WebsocketDenier.as_asgi()


async def _http(scope: Any, receive: Any, send: Any) -> None:
    handler = (
        _api if scope["path"].startswith("/api/") else _liveness if scope["path"] == "/livez" else _pages
    )
    await handler(scope, receive, send)


def _for_staff(consumer: Any) -> Any:
    """A cookie opens this socket, so no other site's page may, even one on another port of this host."""
    with_cookies = CookieMiddleware(consumer.as_asgi())

    async def same_origin_only(scope: Any, receive: Any, send: Any) -> None:
        await (with_cookies if is_own_page(scope) else _deny)(scope, receive, send)

    return same_origin_only


_sockets = [
    path("ws/chat", ChatConsumer.as_asgi()),
    path("ws/console", _for_staff(ConsoleConsumer)),
    path("ws/playground/<int:pk>", _for_staff(PlaygroundConsumer)),
    re_path("", _deny),
]
application = ProtocolTypeRouter(
    {"http": with_https_only(with_body_limit(_http)), "websocket": URLRouter(_sockets), "lifespan": lifespan}
)
