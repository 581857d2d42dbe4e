"""Read and check the environment variables that configure an install."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from .variables import check_secret, check_transport, positive_number, variable, whole_number

DATABASE_FILE = "switchboard.sqlite3"
DEMO_MARKER = "demo.json"


@dataclass(frozen=True)
class Environment:
    demo: bool
    home: Path
    database: dict[str, Any]
    redis_url: str
    """Blank for an embedded install."""
    secret_key: str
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
    check_secret("SECRET_KEY", secret_key)
    return Environment(
        demo=demo,
        home=home,
        database=postgresql(database_url) if database_url else sqlite(home / DATABASE_FILE),
        redis_url=redis_url,
        public_url=_public_url(public_url),
        rate_limit_factor=positive_number("RATE_LIMIT_FACTOR", 1),
        raw_call_days=whole_number("RAW_CALL_DAYS", 30, most=3650),
        provider=_provider(),
        secret_key=_prepare_home(home, secret_key) if not redis_url else secret_key,
    )


def sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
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
    options = {"connect_timeout": 5, "pool": {"min_size": 2, "max_size": 10, "timeout": 10}}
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


def _public_url(url: str) -> str:
    if not url:
        return ""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise ImproperlyConfigured("PUBLIC_URL must look like https://support.example.com, with no path.")
    check_transport("PUBLIC_URL", url)
    return f"{parts.scheme}://{parts.netloc}"


def _provider() -> dict[str, str]:
    base_url, api_key, model = map(variable, ("OPENAI_BASE_URL", "OPENAI_API_KEY", "OPENAI_MODEL"))
    if base_url and (not base_url.startswith(("http://", "https://")) or base_url.endswith("/completions")):
        raise ImproperlyConfigured("OPENAI_BASE_URL must look like http://localhost:11434/v1.")
    if base_url and not model:
        raise ImproperlyConfigured("OPENAI_BASE_URL is set, so OPENAI_MODEL must name one of its models.")
    return {"base_url": base_url, "api_key": api_key, "model": model} if base_url or api_key else {}


def _prepare_home(home: Path, secret_key: str) -> str:
    """Make an embedded install's folder, and return its secret key."""
    key_file = home / "secret_key"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not secret_key and not key_file.exists():
            write_private(key_file, secrets.token_urlsafe(48))
        return secret_key or key_file.read_text()
    except OSError as error:
        raise ImproperlyConfigured(f"SWITCHBOARD_HOME ({home}) is not usable: {error.strerror}.") from None


def write_private(path: Path, text: str) -> None:
    path.touch(mode=0o600)
    path.write_text(text)
