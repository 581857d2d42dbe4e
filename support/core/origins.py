"""Which page opened a socket. Browsers let any site open one, and say only which site it is."""

from typing import Any

from django.conf import settings
from django.http.request import split_domain_port

from support.environment.variables import LOOPBACK_HOSTS


def header(scope: Any, name: bytes) -> str:
    return next((value.decode("latin-1") for key, value in scope["headers"] if key == name), "")


def names_loopback(host: str) -> bool:
    return split_domain_port(host)[0].strip("[]") in LOOPBACK_HOSTS


def is_own_page(scope: Any) -> bool:
    """Scheme, host and port must all be ours."""
    origin, host = header(scope, b"origin"), header(scope, b"host")
    is_local = names_loopback(host) and origin in (f"http://{host}", f"https://{host}")
    return is_local or (bool(origin) and origin == settings.PUBLIC_URL)
