"""Provider rows as the values that a turn takes."""

import logging
from typing import Any

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.db.models import QuerySet

from agents_app.runtime.values import REHEARSAL, Endpoint

from .models import Provider
from .prepared import prepared
from .secrets import decrypt

logger = logging.getLogger(__name__)


@prepared
def _providers() -> QuerySet[Provider]:
    return Provider.objects.all()


def load_endpoints() -> dict[str, Endpoint]:
    """Every usable provider by name, and the default one under the empty name too."""
    providers = _providers()
    names = {provider.pk: provider.name for provider in providers}
    endpoints = {
        provider.name: Endpoint(
            name=provider.name,
            timeout=provider.timeout,
            input_price=provider.input_price,
            output_price=provider.output_price,
            fallback=names.get(provider.fallback_id or 0, ""),
            **connection,
        )
        for provider in providers
        if (connection := connection_of(provider))
    }
    default = next(iter(endpoints.values()), REHEARSAL if settings.DEMO else None)
    return endpoints | {"": default} if default else endpoints


def connection_of(provider: Provider) -> dict[str, Any] | None:
    if provider.from_environment:  # Read where it is used, so that its key is never stored.
        values = settings.ENVIRONMENT_PROVIDER
        if not values:
            return None
        return values | {"style": "chat_completions" if values["base_url"] else "responses"}
    try:
        key = decrypt(provider.encrypted_key)
    except InvalidToken:
        logger.error("SECRET_KEY has changed. Enter the key of the provider “%s” again.", provider)
        return None
    return {"style": provider.style, "base_url": provider.base_url, "model": provider.model, "api_key": key}


def model_status() -> str:
    """ "connected", "rehearsal" or "missing"."""
    default = load_endpoints().get("")
    return "missing" if default is None else "rehearsal" if default is REHEARSAL else "connected"
