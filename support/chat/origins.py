"""The sites that may embed the widget, spelled as a browser spells an origin."""

import re
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext as _

from support.conversations.tokens import own_origin
from support.core.origins import header, is_own_page
from support.environment.variables import DEFAULT_PORTS

from .models import ChatSettings

# All that a content security policy can name.
_HOST = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1)([:/]|$)", re.IGNORECASE)


def read_origins(text: str) -> list[str]:
    return list(dict.fromkeys(_origin(each) for each in re.split(r"[\s,，]+", text) if each))


def _origin(typed: str) -> str:
    if "*" in typed:
        raise ValidationError(_("“%(text)s” has a wildcard. List each site by itself.") % {"text": typed})
    scheme = "" if "://" in typed else "http://" if _LOOPBACK.match(typed) else "https://"
    try:
        url = urlsplit(scheme + typed)
        host, port = (url.hostname or "").encode("idna").decode(), url.port
    except ValueError:
        pass
    else:
        if url.scheme in DEFAULT_PORTS and _HOST.fullmatch(host) and url.username is None:
            return f"{url.scheme}://{host}" + (
                "" if port in (None, DEFAULT_PORTS[url.scheme]) else f":{port}"
            )
    message = _("“%(text)s” is not a site's address, such as https://shop.example.com.")
    raise ValidationError(message % {"text": typed})


def allowed_origins(request: HttpRequest, chat: ChatSettings) -> list[str]:
    """The demo adds its own, for its shop page."""
    return chat.origins.split() + ([own_origin(request)] if settings.DEMO else [])


def is_foreign_page(scope: Any) -> bool:
    """Whether a web page other than ours opened this socket. Programs and apps name none."""
    return header(scope, b"origin").startswith(("http:", "https:", "null")) and not is_own_page(scope)


def is_listed(scope: Any) -> bool:
    return header(scope, b"origin") in ChatSettings.current().origins.split()
