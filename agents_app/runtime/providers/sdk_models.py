"""Providers that an SDK model speaks for: the Responses API and the rehearsal model."""

import asyncio
from contextlib import aclosing
from functools import lru_cache
from typing import Any

import httpx2
from agents import Model, ModelSettings, ModelTracing, OpenAIResponsesModel
from agents.models.default_models import get_default_model_settings
from openai import APIConnectionError, APIStatusError, APITimeoutError, AsyncOpenAI
from openai.types.responses import Response

from ..rehearsal import RehearsalModel
from ..values import Endpoint
from . import base
from .base import Answer, OnText, ProviderError, Request


async def ask(endpoint: Endpoint, name: str, request: Request, on_text: OnText) -> Answer:
    model, settings = _model(endpoint, name, asyncio.get_running_loop())
    request = request | {"model_settings": settings.resolve(request["model_settings"])}
    events: Any = model.stream_response(tracing=ModelTracing.DISABLED, **request)
    response, has_streamed = None, False
    try:
        async with aclosing(events):
            async for event in events:
                if event.type == "response.output_text.delta":
                    on_text(event.delta)
                    has_streamed = True
                elif event.type == "response.completed":
                    response = event.response
    except (APITimeoutError, httpx2.TimeoutException):
        raise ProviderError(base.TOO_SLOW) from None
    except APIConnectionError as error:
        raise ProviderError(base.UNREACHABLE, error.__cause__) from None
    except APIStatusError as error:
        raise base.refusal(error.status_code, error.body, error.response.headers) from None
    if not isinstance(response, Response):
        raise ProviderError("the answer was cut off")
    if not has_streamed:
        on_text(response.output_text)
    # Its reasoning is left out: OpenAI has not stored it, and would refuse its id.
    answer = Answer([item for item in response.output if item.type == "function_call"])
    if usage := response.usage:
        answer.input_tokens, answer.output_tokens = usage.input_tokens or 0, usage.output_tokens or 0
    return answer


class _Client(AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, Any]:
        # Not the stock ones: they take in OPENAI_* variables, which are not for every provider to see.
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": base.USER_AGENT,
        }


@lru_cache(maxsize=64)
def _model(endpoint: Endpoint, name: str, loop: asyncio.AbstractEventLoop) -> tuple[Model, ModelSettings]:
    """One for each loop, since a connection pool cannot cross loops."""
    if endpoint.style == "rehearsal":
        return RehearsalModel(), ModelSettings()
    client = _Client(
        # Both are always given, or the client would send the environment's key to this address.
        base_url=base.base_url(endpoint),
        api_key=base.api_key(endpoint),
        timeout=httpx2.Timeout(endpoint.timeout, connect=base.connect_seconds(endpoint)),
        max_retries=0,  # The client cannot retry a stream that fails midway, so all retries are ours.
    )
    # Unless told not to, OpenAI keeps a copy of every response.
    settings = get_default_model_settings(name).resolve(ModelSettings(store=False))
    return OpenAIResponsesModel(name, client), settings
