"""Settings that would work, but leave the install open. All are named at once, one line each."""

from collections.abc import Iterator
from ipaddress import ip_network
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

from .variables import LOOPBACK_HOSTS, MIN_SECRET_CHARACTERS, listed, variable

MIN_DISTINCT_CHARACTERS = 8
_MAKE_ONE = "Make one with: openssl rand -hex 32"
_DEFAULT_PASSWORDS = {
    *("admin", "changeme", "change-me", "example", "foobared", "mysecretpassword", "password"),
    *("postgres", "redis", "root", "secret", "switchboard", "123456", "12345678"),
}


def refuse_unsafe_settings() -> None:
    if problems := [*_weak_keys(), *_open_stores(), *_bare_mail_password(), *_doubtful_proxies()]:
        raise ImproperlyConfigured("\n".join(problems))


def trusted_proxies() -> list[str]:
    return listed("FORWARDED_ALLOW_IPS") or ["127.0.0.1", "::1"]


def _weak_keys() -> Iterator[str]:
    for name in ("SECRET_KEY", "IDENTITY_SECRET"):
        key = variable(name)
        is_patterned = len(set(key)) < MIN_DISTINCT_CHARACTERS or key.startswith("django-insecure-")
        if key and (len(key) < MIN_SECRET_CHARACTERS or is_patterned):
            yield f"{name} must be at least {MIN_SECRET_CHARACTERS} random characters. {_MAKE_ONE}"
    if variable("IDENTITY_SECRET") and variable("IDENTITY_SECRET") == variable("SECRET_KEY"):
        yield f"IDENTITY_SECRET is shared with the shop, so it must differ from SECRET_KEY. {_MAKE_ONE}"
    # A patterned one is let through, since this is how an install gets away from it.
    if any(len(key) < MIN_SECRET_CHARACTERS for key in listed("SECRET_KEY_FALLBACKS")):
        yield (
            "SECRET_KEY_FALLBACKS must be earlier values of SECRET_KEY, with commas between them, "
            f"each of at least {MIN_SECRET_CHARACTERS} characters."
        )


def _open_stores() -> Iterator[str]:
    for name in ("DATABASE_URL", "REDIS_URL"):
        if (password := _remote_password(name)) and password.lower() in _DEFAULT_PASSWORDS:
            yield f"{name} has a password that anyone would guess. {_MAKE_ONE}"
    # PostgreSQL has other ways to tell who connects. Redis lets anyone in, and chats pass through it.
    if _remote_password("REDIS_URL") == "":
        yield "REDIS_URL names another machine, so it needs a password: redis://:password@host:6379/0."


def _bare_mail_password() -> Iterator[str]:
    if variable("EMAIL_URL").startswith("smtp://") and _remote_password("EMAIL_URL"):
        yield "EMAIL_URL would send its password unencrypted. Begin it with smtp+tls:// or smtp+ssl://."


def _remote_password(name: str) -> str | None:
    """The password in this variable's URL, or None if it names no other machine."""
    try:
        url = urlsplit(variable(name))
    except ValueError:
        raise ImproperlyConfigured(f"{name} is malformed. Percent-encode its password.") from None
    is_local = not url.hostname or url.hostname in LOOPBACK_HOSTS or unquote(url.hostname).startswith("/")
    return None if is_local else unquote(url.password or "")


def _doubtful_proxies() -> Iterator[str]:
    for proxy in trusted_proxies():
        try:
            is_everyone = proxy == "*" or ip_network(proxy).prefixlen == 0
        except ValueError:
            yield f"FORWARDED_ALLOW_IPS has “{proxy}”, which is no address or network such as 10.0.0.0/24."
        else:
            if is_everyone:
                yield "FORWARDED_ALLOW_IPS would let any visitor forge their address. List only your proxies."
