"""/widget.js: the loader, with the settings that it needs, so that a shop's page makes one request."""

import json
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page, require_safe

from support.conversations.text import speaking

from .models import ChatSettings
from .origins import allowed_origins
from .palette import palette


@require_safe
@gzip_page
@conditional_page
@cache_control(public=True, max_age=60)
def widget_script(request: HttpRequest) -> HttpResponse:
    chat = ChatSettings.current()
    given = {
        "origins": allowed_origins(request, chat),
        "framePath": reverse("chat:frame"),
        "palette": palette(chat.colour),
        "words": {language: _words(language) for language in ("en", "zh")},
        "css": _source("widget.css"),
    }
    script = f'(() => {{\n"use strict";\nconst given = {json.dumps(given)};\n{_source("widget.js")}}})();\n'
    headers = {"Cross-Origin-Resource-Policy": "cross-origin", "Access-Control-Allow-Origin": "*"}
    return HttpResponse(script, content_type="text/javascript; charset=utf-8", headers=headers)


@cache
def _source(name: str) -> str:
    return Path(str(finders.find(f"switchboard/widget/{name}"))).read_text(encoding="utf-8")


def _words(language: str) -> dict[str, str]:
    with speaking(language):
        return {
            "title": _("Support chat"),
            "open": _("Open the chat"),
            "unread": _("Open the chat. Unread messages: {count}"),
            "close": _("Close the chat"),
            "outage": _("The chat cannot be reached just now. We will keep trying."),
        }
