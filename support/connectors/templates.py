"""Put values into a URL, a body or a header so that they stay values."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from django.utils.translation import gettext_noop

from support.core.errors import Refused

PLACEHOLDER = re.compile(r"\{([A-Za-z_][\w.-]*)\}", re.ASCII)
MAX_IN_TITLE = 60
# Many servers decode %2F before they route, so encoding a slash is not enough.
_RESHAPES_A_PATH = re.compile(r"[/\\\x00-\x1f\x7f]")
_NOT_FOR_A_PATH = gettext_noop("“%(name)s” may not be empty, be only dots, or hold a slash or a line break.")

Values = Mapping[str, Any]


def names_in(text: str) -> list[str]:
    return PLACEHOLDER.findall(text)


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()


def as_string(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def filled_url(template: str, values: Values, more_query: Values) -> str:
    """The host has no placeholder, as the form has checked. A pair whose value is not given is left out."""
    parts = urlsplit(template)
    path = "/".join(_segment(segment, values) for segment in parts.path.split("/"))
    pairs = [
        _encoded(pair, values)
        for pair in parts.query.split("&")
        if pair and values.keys() >= set(names_in(pair))
    ]
    for name, value in more_query.items():
        pairs += [
            f"{_quoted(name)}={_quoted(item)}" for item in (value if isinstance(value, list) else [value])
        ]
    return f"{origin_of(template)}{path or '/'}{'?' * bool(pairs)}{'&'.join(pairs)}"


def _segment(template: str, values: Values) -> str:
    for name in names_in(template):
        text = unquote(as_string(values[name]))
        # The shop's own IDs may have slashes, as in gid://shop/Customer/1.
        is_shops_own = "." in name and ".." not in text
        if not text.strip(". ") or (_RESHAPES_A_PATH.search(text) and not is_shops_own):
            raise Refused(_NOT_FOR_A_PATH % {"name": name}, code="invalid_arguments")
    return _encoded(template, values)


def _encoded(template: str, values: Values) -> str:
    as_typed = quote(template, safe="{}%=!$'()*+,;:@/?[]")
    return PLACEHOLDER.sub(lambda found: _quoted(values[found[1]]), as_typed)


def _quoted(value: Any) -> str:
    return quote(as_string(value), safe="")


def filled_header(template: str, values: Values) -> str:
    return PLACEHOLDER.sub(lambda found: quote(values[found[1]], safe="@:/+=|"), template)


def filled_body(template: Any, values: Values) -> Any:
    """A key or an item whose value is not given is left out."""

    def is_given(part: Any) -> bool:
        return (name := name_of(part)) is None or name in values

    if isinstance(template, dict):
        return {key: filled_body(part, values) for key, part in template.items() if is_given(part)}
    if isinstance(template, list):
        return [filled_body(part, values) for part in template if is_given(part)]
    return values[name] if (name := name_of(template)) else template


def name_of(part: Any) -> str | None:
    """Only a whole string is a placeholder, so no value can become part of a query in GraphQL or SQL."""
    return found[1] if isinstance(part, str) and (found := PLACEHOLDER.fullmatch(part)) else None


def titled(template: str, arguments: Values) -> str:
    """No output rule has read a model's arguments, so a customer is shown only those that look like an ID."""

    def shown(found: re.Match[str]) -> str:
        text = as_string(arguments.get(found[1], ""))
        return text if re.fullmatch(rf"[\w#-]{{1,{MAX_IN_TITLE}}}", text, re.ASCII) else "…"

    return PLACEHOLDER.sub(shown, template)
