"""Keep credentials and customers' words out of the log, whichever library writes to it."""

import os
import re
import traceback
from functools import cache
from urllib.parse import unquote

WITHHELD = "[withheld]"
# Their text comes from the program or the network. Any other's may quote the value that caused it.
_TELLING = {
    *("builtins.OSError", "builtins.NameError", "builtins.ImportError", "builtins.RecursionError"),
    *("django.db.utils.OperationalError", "django.db.utils.InterfaceError", "psycopg.OperationalError"),
    *("sqlite3.OperationalError", "redis.exceptions.ConnectionError", "redis.exceptions.TimeoutError"),
    *("kombu.exceptions.OperationalError", "django.core.exceptions.ImproperlyConfigured"),
    *("django.template.exceptions.TemplateDoesNotExist", "django.template.exceptions.TemplateSyntaxError"),
    "agents_app.runtime.failover.ProvidersFailed",
}
_CREDENTIALS = re.compile(
    r"(?<=://)[^\s/@]+(?=@)|(?<=token=)[^\s&\"']+|(?<=Bearer )[\w.~+/=-]+"
    r"|\b(?:sb|sk|rk|whsec)[_-][\w+/=-]{16,}"
)
_SECRET_VARIABLE = re.compile(r"SECRET|PASSWORD|_KEYS?$|_TOKEN$|^OTEL_.*_HEADERS$")
_SHORTEST_SECRET = 12


def without_credentials(text: str) -> str:
    for secret in _secrets():
        text = text.replace(secret, WITHHELD)
    return _CREDENTIALS.sub(WITHHELD, text)


def described(error: BaseException) -> str:
    """Its class, with its text only where that cannot be anyone's words."""
    name = _name_of(type(error)).removeprefix("builtins.")
    if isinstance(error, AttributeError) and error.name:
        return f"{name}: {type(error.obj).__name__}.{error.name}"
    if _TELLING.isdisjoint(map(_name_of, type(error).__mro__)):
        return name
    # PostgreSQL quotes the row on later lines.
    return f"{name}: {first_line(str(error))}".removesuffix(": ")


def traceback_of(error: BaseException) -> str:
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or (None if link.__suppress_context__ else link.__context__)
    return "\n\nThat led to:\n\n".join(map(_one_traceback, reversed(chain)))


def first_line(text: str) -> str:
    return text.partition("\n")[0]


def _one_traceback(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    own = f"Traceback (most recent call last):\n{frames}{described(error)}"
    return "\n\n".join([*map(_one_traceback, members), own])


def _name_of(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


@cache
def _secrets() -> list[str]:
    values = [value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)]
    parts = {part for value in values for part in (value, *re.split(r"[,\s]", unquote(value)))}
    return sorted((part for part in parts if len(part) >= _SHORTEST_SECRET), key=len, reverse=True)
