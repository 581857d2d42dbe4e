"""Ask one provider once, in whichever way it speaks."""

import asyncio

from agents.models.default_models import get_default_model

from ..values import Endpoint
from . import chat_completions, sdk_models
from .base import Answer, OnText, Request

TIMEOUTS_PER_CALL = 3  # Some gateways send keep-alives for ever, so silence is not the only limit.


def model_name(endpoint: Endpoint, wanted: str) -> str:
    if endpoint.style == "rehearsal":
        return endpoint.model
    return wanted or endpoint.model or get_default_model()


async def ask(endpoint: Endpoint, model: str, request: Request, on_text: OnText) -> Answer:
    """Pass each piece of text to `on_text` as it comes. See `as_provider_error` for what it raises."""
    speaker = chat_completions.ask if endpoint.style == "chat_completions" else sdk_models.ask
    async with asyncio.timeout(endpoint.timeout * TIMEOUTS_PER_CALL):
        return await speaker(endpoint, model, request, on_text)
