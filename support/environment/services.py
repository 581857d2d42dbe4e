"""The outside services that an install may use: a refund gateway, mail, and the shop's sign-in."""

import re
from dataclasses import dataclass, field
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from .plugins import GATEWAYS, installed
from .variables import check_transport, positive_number, variable

DEFAULT_TIMEOUT = 10
# At least 24 bytes. The library would skip stray characters, and sign with whatever is left.
_SIGNING_SECRET = re.compile(r"whsec_(?:[A-Za-z0-9+/]{4}){8,}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")


@dataclass(frozen=True)
class Services:
    gateway: str
    """The one that new payouts go to."""
    gateway_options: dict[str, dict[str, str]] = field(default_factory=dict)
    """By gateway. One that is no longer chosen still finishes its payouts while its variables are set."""
    gateway_timeout: float = DEFAULT_TIMEOUT
    identity_secret: str = ""
    mail_from: str = ""
    mail_server: dict[str, Any] = field(default_factory=dict)
    """Django's EMAIL_ settings."""


def read_services(*, demo: bool) -> Services:
    if demo:  # Anyone can be any customer there, so it must reach no real money or inbox.
        return Services("sandbox")
    options = {name: found for name, found in (("stripe", _stripe()), ("shop", _shop())) if found}
    mail_server = _mail_server()
    return Services(
        gateway=_chosen_gateway(options),
        gateway_options=options,
        gateway_timeout=positive_number("GATEWAY_TIMEOUT", DEFAULT_TIMEOUT),
        identity_secret=variable("IDENTITY_SECRET"),
        mail_from=variable("EMAIL_FROM") if mail_server else "",
        mail_server=mail_server,
    )


def _chosen_gateway(options: dict[str, dict[str, str]]) -> str:
    needs = {"stripe": "STRIPE_SECRET_KEY", "shop": "SHOP_REFUND_URL"}
    name = variable("REFUND_GATEWAY").lower() or "manual"
    if name != "manual" and name not in needs and name not in installed(GATEWAYS):
        raise ImproperlyConfigured(
            "REFUND_GATEWAY must be manual, stripe or shop, or name an installed plug-in."
        )
    if name in needs and name not in options:
        raise ImproperlyConfigured(f"REFUND_GATEWAY is {name}, so {needs[name]} must be set.")
    return name


def _stripe() -> dict[str, str]:
    if not (key := variable("STRIPE_SECRET_KEY")):
        return {}
    if not key.startswith(("sk_", "rk_")):
        raise ImproperlyConfigured("STRIPE_SECRET_KEY must be a restricted (rk_…) or secret (sk_…) key.")
    if api_base := variable("STRIPE_API_BASE"):
        check_transport("STRIPE_API_BASE", api_base)
    return {"secret_key": key, "webhook_secret": variable("STRIPE_WEBHOOK_SECRET"), "api_base": api_base}


def _shop() -> dict[str, str]:
    if not (url := variable("SHOP_REFUND_URL")):
        return {}
    check_transport("SHOP_REFUND_URL", url)
    if not _SIGNING_SECRET.fullmatch(secret := variable("SHOP_REFUND_SECRET")):
        raise ImproperlyConfigured(
            "SHOP_REFUND_SECRET must be whsec_ and 24 or more random bytes in base64. "
            'Make one with: echo "whsec_$(openssl rand -base64 32)"'
        )
    return {"url": url, "secret": secret}


def _mail_server() -> dict[str, Any]:
    if not (url := variable("EMAIL_URL")):
        return {}
    form = "EMAIL_URL must look like smtp+tls://user:password@host:587, with the password percent-encoded."
    if not url.startswith(("smtp://", "smtp+tls://", "smtp+ssl://")):
        raise ImproperlyConfigured(form)
    if "@" not in variable("EMAIL_FROM"):
        raise ImproperlyConfigured("EMAIL_URL is set, so EMAIL_FROM must be the sender's address.")
    try:
        return {name: value for name, value in environ.Env.email_url_config(url).items() if value}
    except ValueError:
        raise ImproperlyConfigured(form) from None
