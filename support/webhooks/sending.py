"""One attempt at one delivery. It touches no table."""

import time
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from cryptography.fernet import InvalidToken
from django.utils import timezone
from django.utils.translation import gettext_noop
from standardwebhooks import Webhook

from agents_app.definitions.secrets import decrypt
from support.refunds.gateways.base import NoAnswer
from support.refunds.gateways.transport import Faults, Transport

from .models import Delivery, Endpoint

TIMEOUT_SECONDS = 10
_FAULTS = Faults(
    slow=gettext_noop(
        "It did not answer in time. A receiver should answer first, and do its work afterwards."
    ),
    unreachable=gettext_noop("It could not be reached, or hung up (%(error)s). Check its address."),
    too_large=gettext_noop("Its answer was larger than 1 MiB. Check its address."),
)
_REDIRECTED = gettext_noop("It redirected, and redirects are not followed. Enter the final address.")
_REFUSED = gettext_noop("It answered with HTTP %(status)s. Its own log may say why.")
_UNREADABLE = gettext_noop("Its secret was stored under another SECRET_KEY. Set a new one.")


@dataclass(frozen=True)
class Attempt:
    at: str
    ms: int = 0
    status: int | None = None
    problem: str = ""
    """Empty if it was delivered. The answer's body is never kept, since it may quote the customer."""
    wait_seconds: int = 0
    """What the receiver asked for in Retry-After."""


@cache
def _transport() -> Transport:
    return Transport(_FAULTS, TIMEOUT_SECONDS)


def send(delivery: Delivery, body: str) -> Attempt:
    endpoint, now, started = delivery.endpoint, timezone.now(), time.monotonic()
    status, asked = None, ""
    try:
        url = endpoint.url if endpoint.is_signed else decrypt(endpoint.secret)
        signature = _signature(endpoint, str(delivery), now, body) if endpoint.is_signed else {}
        headers = {"Content-Type": "application/json", **signature}
        answer = _transport().send("POST", url, headers, body, started + TIMEOUT_SECONDS)
    except NoAnswer as silence:
        problem = str(silence)
    except InvalidToken:
        problem = _UNREADABLE
    else:
        status, asked = answer.status, answer.headers.get("Retry-After", "")[:9]
        problem = {2: "", 3: _REDIRECTED}.get(status // 100, _REFUSED % {"status": status})
    ms = round((time.monotonic() - started) * 1000)
    return Attempt(now.isoformat(), ms, status, problem, int(asked) if asked.isdecimal() else 0)


def _signature(endpoint: Endpoint, message_id: str, now: datetime, body: str) -> dict[str, str]:
    stored = [endpoint.secret, endpoint.previous_secret] if endpoint.is_overlapping else [endpoint.secret]
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(decrypt(each)).sign(message_id, now, body) for each in stored),
    }
