import argparse
import errno
import socket
from contextlib import suppress

import uvicorn
from django.core.management import CommandError

from support.environment.safety import trusted_proxies

from .tuning import calm_the_collector

DEFAULT_PORT = 8000
MAX_FRAME_BYTES = 2**21


def port_number(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"“{text}” is not a port number")
    return int(text)


def listen(host: str, port: int) -> socket.socket:
    """Take the port before any slow set-up, so that a clash is reported at once."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is in use. Stop what uses it, or choose another with --port."
            ) from None
        raise CommandError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def make_server() -> uvicorn.Server:
    config = uvicorn.Config(
        "support.asgi:application",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        forwarded_allow_ips=trusted_proxies(),
        ws_per_message_deflate=False,  # It would more than double the memory of an idle socket.
        ws_max_size=MAX_FRAME_BYTES,
        timeout_graceful_shutdown=5,
    )
    config.load()
    return uvicorn.Server(config)


def serve(listener: socket.socket) -> None:
    server = make_server()
    calm_the_collector()
    with suppress(KeyboardInterrupt):
        server.run([listener])
