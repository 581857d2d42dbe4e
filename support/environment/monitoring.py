"""How an install logs, and where it sends traces. The OTEL_ variables are OpenTelemetry's own."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

from .variables import positive_number, variable

CAPTURE_CONTENT = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
MAX_TIMEOUT_SECONDS = 60
_HEADER = re.compile(r"[\w!#$%&'*+.^`|~-]+=[ -~]*", re.ASCII)


@dataclass(frozen=True)
class TraceReceiver:
    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    resource: dict[str, str]
    timeout: float
    is_gzipped: bool
    has_content: bool
    """Whether it gets what customers, models and tools have said."""


def read_logging(*, is_production: bool) -> dict[str, Any]:
    form = _one_of("LOG_FORMAT", "json" if is_production else "text", "json", "text")
    level = _one_of("LOG_LEVEL", "info" if is_production else "warning", "info", "warning", "error").upper()
    # Below WARNING, libraries would log socket URLs and request bodies.
    libraries = "ERROR" if level == "ERROR" else "WARNING"
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {form: {"()": f"support.ops.logs.{form.title()}Lines"}},
        "filters": {"causes": {"()": "support.ops.logs.PlainCauses"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": form, "filters": ["causes"]}},
        "root": {"handlers": ["stderr"], "level": libraries},
        "loggers": {
            "django": {"level": libraries},
            "django.request": {"level": "ERROR"},
            "support": {"level": level},
            "agents_app": {"level": level},
        },
    }


def read_trace_receiver() -> TraceReceiver | None:
    name = _otlp("ENDPOINT")
    if not (url := variable(name)) or variable("OTEL_SDK_DISABLED").lower() == "true":
        return None
    if _one_of("OTEL_TRACES_EXPORTER", "otlp", "otlp", "none") == "none":
        return None
    _check_address(name, url)
    _one_of(_otlp("PROTOCOL"), "http/protobuf", "http/protobuf")
    headers = _pairs(_otlp("HEADERS"))
    if not all(_HEADER.fullmatch(f"{key}={value}") for key, value in headers.items()):
        raise ImproperlyConfigured(f"{_otlp('HEADERS')} holds a character that no HTTP header may.")
    resource = {"service.name": "switchboard"} | _pairs("OTEL_RESOURCE_ATTRIBUTES")
    resource["service.name"] = variable("OTEL_SERVICE_NAME") or resource["service.name"]
    return TraceReceiver(
        url=url if "_TRACES_" in name else f"{url.rstrip('/')}/v1/traces",
        headers={key.lower(): value for key, value in headers.items()},
        resource=resource,
        timeout=min(MAX_TIMEOUT_SECONDS, positive_number(_otlp("TIMEOUT"), 10_000) / 1000),
        is_gzipped=_one_of(_otlp("COMPRESSION"), "none", "none", "gzip") == "gzip",
        has_content=_one_of(CAPTURE_CONTENT, "false", "true", "false", "span_only", "no_content")
        in ("true", "span_only"),
    )


def _otlp(option: str) -> str:
    """The variable for traces alone wins over the one for all signals."""
    specific = f"OTEL_EXPORTER_OTLP_TRACES_{option}"
    return specific if variable(specific) else f"OTEL_EXPORTER_OTLP_{option}"


def _one_of(name: str, default: str, *choices: str) -> str:
    if (value := variable(name).lower() or default) not in choices:
        raise ImproperlyConfigured(f"{name} must be {' or '.join(choices)}.")
    return value


def _check_address(name: str, url: str) -> None:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise ImproperlyConfigured(f"{name} must look like https://cloud.langfuse.com/api/public/otel.")


def _pairs(name: str) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in variable(name).split(",") if pair.strip()]
    if not all(key.strip() and equals for key, equals, _ in pairs):
        raise ImproperlyConfigured(f"{name} must look like name=value,name=value.")
    return {key.strip(): unquote(value).strip() for key, _, value in pairs}
