"""What keeps an HTTP tool from being saved. Each fault names its field."""

import ipaddress
import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import jmespath  # type: ignore[import-untyped]
from django.utils.translation import gettext as _

from agents_app.runtime.schema_arguments import arguments_from
from agents_app.wording import listed

from .http_tools import IDENTITY, IDENTITY_HEADERS, WITHOUT_BODY
from .models import HttpTool
from .templates import PLACEHOLDER, name_of, names_in

Faults = Iterator[tuple[str, str]]

_ADDRESS = re.compile(r"https?://([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?([/?][^\s#\\]*)?", re.I | re.ASCII)
_PRIVATE_NAME = re.compile(r"[^.]+|.+\.(localhost|internal|local|svc)")
_HEADER_NAME = re.compile(r"[A-Za-z0-9_-]+")
_ARGUMENT_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_LOOKS_SECRET = re.compile(r"authorization|cookie|key|token|secret|password", re.I)
# Narrower than for a header, since `keyword` and `sort_key` are usual in a query.
_SECRET_IN_A_QUERY = re.compile(
    r"(?!sort).*(key|token|secret|passw(or)?d|pwd|auth|authorization|signature|credentials?)", re.I
)
_OURS = {
    *("host", "content-length", "transfer-encoding", "connection", "accept-encoding", "idempotency-key"),
    *map(str.lower, IDENTITY_HEADERS),
}


def tool_faults(tool: HttpTool) -> Faults:
    try:
        schema = arguments_from(tool.arguments).model_json_schema()
    except ValueError as fault:
        yield "arguments", str(fault)
        return
    names = list(schema["properties"])
    if odd := [name for name in names if not _ARGUMENT_NAME.fullmatch(name)]:
        yield "arguments", _("“%(name)s” may hold only letters, digits, - and _") % {"name": odd[0]}
    yield from (("url", fault) for fault in _url_faults(tool, names, schema.get("required", ())))
    yield from (("body", fault) for fault in _body_faults(tool, names))
    for name, value in tool.headers.items():
        yield from (("headers", fault) for fault in header_faults(name, value))
        yield from (("headers", fault) for fault in _unknown(value, IDENTITY))
        if _LOOKS_SECRET.search(name) and not names_in(value):
            yield "headers", _("Put %(name)s among the secret headers") % {"name": name}
    for field in ("title", "title_zh"):
        yield from ((field, fault) for fault in _unknown(getattr(tool, field), names))
    try:
        jmespath.compile(tool.keep or "@")
    except (ValueError, RecursionError) as fault:
        yield "keep", _("This is not a JMESPath expression: %(cause)s") % {"cause": fault}
    if tool.effect == HttpTool.Effect.READS and tool.method not in ("GET", "POST"):
        yield "effect", _("Only a GET or a POST can be a look-up")
    if tool.for_visitors and "{customer." in f"{tool.url} {tool.body} {tool.headers}":
        yield "for_visitors", _("The tool names the customer, and a visitor has no proven identity")


def header_faults(name: str, value: str) -> Iterator[str]:
    """They never quote the value, nor a name that may be one."""
    if not (_HEADER_NAME.fullmatch(name) and re.fullmatch(r"[ -~]+", value)):
        yield _("Write each header as Name: value, in ASCII")
    elif name.lower() in _OURS:
        yield _("The desk sets %(name)s itself") % {"name": name}


def _url_faults(tool: HttpTool, names: list[str], required: list[str]) -> Iterator[str]:
    try:
        parts = urlsplit(tool.url)
        is_address = bool(_ADDRESS.fullmatch(tool.url)) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        yield _("Start with https:// and a host without a placeholder or a password, and use no space or #")
        return
    if parts.scheme == "http" and not _is_private(parts.hostname or ""):
        yield _("Use https. Plain http is only for this machine or a private network")
    yield from _unknown(tool.url, [*names, *IDENTITY])
    for name in names_in(parts.path):
        if name in names and name not in required:
            yield _("“%(name)s” is in the path, so it must be a required argument") % {"name": name}
    # An argument could reword whom such a part names, and one that is not given would take the part away.
    for part in (*parts.path.split("/"), *parts.query.split("&")):
        if set(names_in(part)) & set(IDENTITY) and set(names_in(part)) & set(names):
            yield _("A part that names the customer or the conversation may hold no argument: %(text)s") % {
                "text": part
            }
    pairs = parse_qsl(parts.query, keep_blank_values=True)
    for key, value in pairs:
        if _SECRET_IN_A_QUERY.fullmatch(key) and value and not names_in(value):
            yield _(
                "“%(name)s” looks like a secret, and the URL is stored and shown in clear. Send it as a "
                "secret header instead, or use a plug-in tool if the service takes it only in the URL"
            ) % {"name": key}
    keys = [key for key, _value in pairs]
    if any(map(names_in, keys)):
        yield _("In the query, a placeholder may only be a value")
    # Many servers let the later of two values win, or merge the query with the body.
    for name in () if tool.body else set(names) - set(names_in(tool.url)):
        if name.lower() in map(str.lower, keys):
            yield _("The URL sets “%(name)s”, so no argument may have that name") % {"name": name}


def _is_private(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return bool(_PRIVATE_NAME.fullmatch(host))
    return address.is_private and not address.is_link_local


def _body_faults(tool: HttpTool, names: list[str]) -> Iterator[str]:
    if not tool.body:
        return
    if tool.method == WITHOUT_BODY[0]:
        yield _("A GET has no body")
    try:
        strings = list(_strings(json.loads(tool.body)))
    except (ValueError, RecursionError):
        yield _('This is not JSON. A placeholder needs quotes too: "{name}"')
        return
    known = [*names, *IDENTITY]
    for text in strings:
        if name_of(text):
            yield from _unknown(text, known)
        elif any(name in known for name in names_in(text)):
            yield _("A placeholder must be a whole string, and here is only a part: %(text)s") % {
                "text": text
            }
    if unused := set(names) - {*map(name_of, strings), *names_in(tool.url)}:
        yield _("Neither the URL nor the body uses “%(name)s”") % {"name": min(unused)}


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _strings(item)
    elif isinstance(data, str):
        yield data


def _unknown(text: str, known: list[str] | tuple[str, ...]) -> Iterator[str]:
    stray = re.search(r"[{}]", PLACEHOLDER.sub("", text))
    if stray or set(names_in(text)).difference(known):
        choices = listed(f"{{{name}}}" for name in known) or _("none yet")
        yield _("A placeholder here cannot be filled in. Write one of these: %(choices)s") % {
            "choices": choices
        }
