"""Erasure must not reset a customer's limit, so their recent refunds keep a keyed hash of their ID."""

from django.conf import settings
from django.utils.crypto import salted_hmac


def erasure_marks(external_id: str | None) -> list[str]:
    """The first is the one to store. The others were made under earlier keys."""
    if external_id is None:
        return []
    return [
        salted_hmac("switchboard.erased", external_id, key, algorithm="sha256").hexdigest()[:32]
        for key in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)
    ]
