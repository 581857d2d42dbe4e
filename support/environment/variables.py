import os
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
DEFAULT_PORTS = {"http": 80, "https": 443}
MIN_SECRET_CHARACTERS = 32


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def listed(name: str) -> list[str]:
    return [item.strip() for item in variable(name).split(",") if item.strip()]


def positive_number(name: str, default: float) -> float:
    text = variable(name) or str(default)
    if not text.replace(".", "", 1).isdecimal() or not float(text):
        raise ImproperlyConfigured(f"{name} must be a number above 0.")
    return float(text)


def whole_number(name: str, default: int, *, most: int) -> int:
    text = variable(name) or str(default)
    if not text.isdecimal() or int(text) > most:
        raise ImproperlyConfigured(f"{name} must be a whole number from 0 to {most}.")
    return int(text)


def check_secret(name: str, secret: str) -> None:
    if secret and len(secret) < MIN_SECRET_CHARACTERS:
        raise ImproperlyConfigured(f"{name} must be at least {MIN_SECRET_CHARACTERS} random characters.")


def check_transport(name: str, url: str) -> None:
    parts = urlsplit(url)
    is_allowed = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK_HOSTS)
    if not (is_allowed and parts.hostname):
        raise ImproperlyConfigured(f"{name} must use https. Plain http is allowed on loopback only.")
