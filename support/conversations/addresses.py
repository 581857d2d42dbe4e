"""E-mail addresses that a customer has typed, as keyed hashes, which outlive a rule that masks them."""

import unicodedata

from django.utils.crypto import salted_hmac

from agents_app.guardrails.personal_data import find

ADDRESSES = "addresses"
"""The key under which a customer's message lists them."""
MAX_IN_A_MESSAGE = 3


def fingerprint(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).strip().casefold()
    return salted_hmac("switchboard.fingerprint", plain, algorithm="sha256").hexdigest()[:32]


def addresses_in(text: str) -> list[str]:
    spans = find(["email"], text) if "@" in text or "＠" in text else []
    return list(dict.fromkeys(fingerprint(text[start:end]) for start, end, _ in spans))[:MAX_IN_A_MESSAGE]
