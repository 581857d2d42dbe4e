"""Log lines, as JSON or as text, with the ids of what was being done and nobody's words."""

import logging
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from pythonjsonlogger.json import JsonFormatter

from support.core.log_context import current_ids

from .redaction import described, first_line, traceback_of, without_credentials

_OUTAGE_LOGGERS = ("channels_redis.", "celery.worker.consumer.")
# After the first line, they print the failed task's exception, or the values warned of.
_QUOTING_LOGGERS = ("asyncio", "py.warnings")


class PlainCauses(logging.Filter):
    """Where the cause lies outside the program, one line says more than a traceback."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name == "django.security.DisallowedHost":
            record.msg, record.args = (
                "A request came for an unknown host name. Set PUBLIC_URL to serve it.",
                (),
            )
            record.exc_info = None
        elif record.name.startswith(_OUTAGE_LOGGERS) and record.exc_info:
            record.msg, record.args = "Redis: %s (%s)", (record.exc_info[1], record.getMessage())
            record.exc_info = None
        return True


class JsonLines(JsonFormatter):
    def format(self, record: logging.LogRecord) -> str:
        # Only these fields: libraries attach whole requests and task arguments to their records.
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
            **_fields(record),
        }
        if trace := _traceback(record):
            line["traceback"] = trace
        return self.serialize_log_record(line)


class TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = "".join(f" {name}={value}" for name, value in _fields(record).items())
        line = f"{self.formatTime(record)} {record.levelname} {record.name}: {_message(record)}{fields}"
        return f"{line}\n{_traceback(record)}".rstrip()


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    return {**current_ids(), **getattr(record, "figures", {})}


def _traceback(record: logging.LogRecord) -> str:
    error = record.exc_info[1] if record.exc_info else None
    # Celery wraps what a task has raised.
    return without_credentials(traceback_of(getattr(error, "exc", error))) if error else ""


def _message(record: logging.LogRecord) -> str:
    message, arguments = str(_plain(record.msg)), record.args
    if record.name.startswith("celery.") and isinstance(arguments, dict) and "exc" in arguments:
        return "A task failed."
    if isinstance(arguments, tuple):
        arguments = tuple(_route_for_path(record, _plain(each)) for each in arguments)
    with suppress(TypeError, ValueError):  # Left to `logging`, the arguments would be printed as they are.
        message = message % arguments if arguments else message
    return without_credentials(first_line(message) if record.name in _QUOTING_LOGGERS else message)


def _plain(value: object) -> object:
    return (
        _Unquoted(described(value).removeprefix(f"{type(value).__module__}."))
        if isinstance(value, BaseException)
        else value
    )


def _route_for_path(record: logging.LogRecord, value: object) -> object:
    """A path may hold a token, as that of a password reset does, or a customer's id."""
    request: Any = getattr(record, "request", None)
    match = getattr(request, "resolver_match", None)
    return f"/{match.route}" if match and value == request.path else value


class _Unquoted(str):
    __repr__ = str.__str__
