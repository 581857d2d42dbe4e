"""Read and check the environment variables that configure an install."""

import secrets
from dataclasses import dataclass
from operator import methodcaller
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from .safety import refuse_unsafe_settings
from .variables import DEFAULT_PORTS, check_transport, listed, positive_number, variable, whole_number

DATABASE_FILE = "switchboard.sqlite3"
DEMO_MARKER = "demo.json"
KEY_FILE = "secret_key"


@dataclass(frozen=True)
class Environment:
    demo: bool
    home: Path
    database: dict[str, Any]
    redis_url: str
    """Blank for an embedded install."""
    secret_key: str
    secret_key_fallbacks: list[str]
    """Earlier keys, which still open what they signed or encrypted."""
    public_url: str
    rate_limit_factor: float
    raw_call_days: int
    provider: dict[str, str]
    """The default provider's `base_url`, `api_key` and `model`. Empty when none is set."""


def read_environment() -> Environment:
    demo = variable("SWITCHBOARD_DEMO") == "1"
    default_home = "~/.switchboard-demo" if demo else "~/.switchboard"
    home = Path(variable("SWITCHBOARD_HOME") or default_home).expanduser().resolve()
    # The demo lets anyone act as any customer, so it must never reach a real install's data.
    database_url, redis_url, secret_key, public_url = (
        "" if demo else variable(name) for name in ("DATABASE_URL", "REDIS_URL", "SECRET_KEY", "PUBLIC_URL")
    )
    if demo and (home / DATABASE_FILE).exists() and not (home / DEMO_MARKER).exists():
        raise ImproperlyConfigured(f"{home} holds a real install. Unset SWITCHBOARD_HOME to run the demo.")
    if database_url or redis_url:
        _check_production(redis_url)
    if not demo:
        refuse_unsafe_settings()
    keys = [secret_key] if redis_url else _prepare_home(home, secret_key)
    secret_key, *fallbacks = dict.fromkeys(keys + ([] if demo else listed("SECRET_KEY_FALLBACKS")))
    return Environment(
        demo=demo,
        home=home,
        database=postgresql(database_url) if database_url else sqlite(home / DATABASE_FILE),
        redis_url=_verified(redis_url),
        public_url=_public_url(public_url),
        rate_limit_factor=positive_number("RATE_LIMIT_FACTOR", 1),
        raw_call_days=whole_number("RAW_CALL_DAYS", 30, most=3650),
        provider=_provider(),
        secret_key=secret_key,
        secret_key_fallbacks=fallbacks,
    )


def sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",  # Stands in for select_for_update, which SQLite ignores.
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }


def postgresql(url: str) -> dict[str, Any]:
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured("DATABASE_URL must look like postgresql://user:password@host:5432/name.")
    try:
        database: dict[str, Any] = environ.Env.db_url_config(url)
    except ValueError:
        raise ImproperlyConfigured("DATABASE_URL is malformed. Percent-encode its password.") from None
    # The pool's delay between attempts doubles, which would nearly double an outage too. So it starts afresh.
    retrying = {"reconnect_timeout": 2, "reconnect_failed": methodcaller("check")}
    options = {"connect_timeout": 5, "pool": {"min_size": 2, "max_size": 10, "timeout": 10, **retrying}}
    return database | {"ENGINE": "support.core.postgresql", "OPTIONS": options | database.get("OPTIONS", {})}


def _check_production(redis_url: str) -> None:
    needed = ("DATABASE_URL", "REDIS_URL", "SECRET_KEY", "PUBLIC_URL")
    if missing := [name for name in needed if not variable(name)]:
        raise ImproperlyConfigured(
            f"A production install also needs {' and '.join(missing)}. "
            "For an embedded one, unset DATABASE_URL and REDIS_URL."
        )
    if not redis_url.startswith(("redis://", "rediss://")):
        raise ImproperlyConfigured("REDIS_URL must look like redis://host:6379/0.")


def _verified(redis_url: str) -> str:
    """Unless its URL says otherwise, Celery would give the password to a server with any certificate."""
    if not redis_url.startswith("rediss://") or "ssl_cert_reqs=" in redis_url:
        return redis_url
    return f"{redis_url}{'&' if '?' in redis_url else '?'}ssl_cert_reqs=required"


def _public_url(url: str) -> str:
    if not url:
        return ""
    form = "PUBLIC_URL must look like https://support.example.com, with no path."
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise ImproperlyConfigured(form) from None
    if parts.scheme not in DEFAULT_PORTS or not host or parts.path.strip("/") or parts.username:
        raise ImproperlyConfigured(form)
    check_transport("PUBLIC_URL", url)
    # Spelled as a browser spells an origin, since sockets and forms compare the two.
    origin = f"{parts.scheme}://[{host}]" if ":" in host else f"{parts.scheme}://{host}"
    return origin if port in (None, DEFAULT_PORTS[parts.scheme]) else f"{origin}:{port}"


def _provider() -> dict[str, str]:
    base_url, api_key, model = map(variable, ("OPENAI_BASE_URL", "OPENAI_API_KEY", "OPENAI_MODEL"))
    if base_url and (not base_url.startswith(("http://", "https://")) or base_url.endswith("/completions")):
        raise ImproperlyConfigured("OPENAI_BASE_URL must look like http://localhost:11434/v1.")
    if base_url and not model:
        raise ImproperlyConfigured("OPENAI_BASE_URL is set, so OPENAI_MODEL must name one of its models.")
    return {"base_url": base_url, "api_key": api_key, "model": model} if base_url or api_key else {}


def _prepare_home(home: Path, secret_key: str) -> list[str]:
    """Make an embedded install's folder, and return its secret keys, the one in use first."""
    key_file = home / KEY_FILE
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not secret_key and not key_file.exists():
            write_private(key_file, secrets.token_urlsafe(48))
        kept = key_file.read_text() if key_file.exists() else ""
        if not (secret_key or kept):
            raise ImproperlyConfigured(f"{key_file} is empty. Put the key back, or delete it for a new one.")
        return [key for key in (secret_key, kept) if key]
    except OSError as error:
        raise ImproperlyConfigured(f"SWITCHBOARD_HOME ({home}) is not usable: {error.strerror}.") from None


def write_private(path: Path, text: str) -> None:
    path.touch(mode=0o600)
    path.write_text(text)
