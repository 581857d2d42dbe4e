"""An SDK model for each endpoint, in either API style."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from agents import Model, ModelSettings, OpenAIChatCompletionsModel, OpenAIResponsesModel
from agents.models.default_models import get_default_model, get_default_model_settings
from openai import AsyncOpenAI, AsyncStream, Timeout
from openai.types.chat import ChatCompletionChunk

from .values import Endpoint

OPENAI_URL = "https://api.openai.com/v1"
CONNECT_SECONDS = 5


class BadAnswer(Exception):
    """The provider reported success, but what it sent is no usable answer."""


@dataclass(frozen=True)
class Client:
    model: Model
    name: str
    settings: ModelSettings


class CheckedChatModel(OpenAIChatCompletionsModel):
    """Adds what compatible servers need, and the SDK does for OpenAI's own or not at all."""

    async def _fetch_response(self, *args: Any, **kwargs: Any) -> Any:
        response, stream = await super()._fetch_response(*args, **kwargs)
        return response, _checked(stream)


async def _checked(stream: AsyncStream[ChatCompletionChunk]) -> AsyncIterator[ChatCompletionChunk]:
    finish_reason = None
    async with stream:
        async for chunk in stream:
            for choice in chunk.choices or ():
                finish_reason = choice.finish_reason or finish_reason
                content: Any = choice.delta and choice.delta.content
                if isinstance(content, list):  # Mistral sends thoughts and text as parts.
                    choice.delta.content = "".join(part["text"] for part in content if part["type"] == "text")
            yield chunk
    if finish_reason in (None, "length", "content_filter", "error"):
        raise BadAnswer(f"the answer was cut off (finish reason: {finish_reason or 'none'})")


def client_for(endpoint: Endpoint, model: str) -> Client:
    return _client(endpoint, model or endpoint.model or get_default_model(), asyncio.get_running_loop())


@lru_cache(maxsize=256)
def _client(endpoint: Endpoint, name: str, loop: asyncio.AbstractEventLoop) -> Client:
    match endpoint.style:
        case "rehearsal":
            from .rehearsal import RehearsalModel

            return Client(RehearsalModel(), endpoint.model, ModelSettings())
        case "responses":
            # Unless told not to, OpenAI keeps a copy of every response.
            settings = get_default_model_settings(name).resolve(ModelSettings(store=False))
            return Client(OpenAIResponsesModel(name, _connection(endpoint, loop)), name, settings)
        case "chat_completions":
            settings = ModelSettings(include_usage=True, store=None if endpoint.base_url else False)
            return Client(CheckedChatModel(name, _connection(endpoint, loop)), name, settings)


@lru_cache(maxsize=32)
def _connection(endpoint: Endpoint, loop: asyncio.AbstractEventLoop) -> AsyncOpenAI:
    """One for each loop, since a connection pool cannot cross loops."""
    return AsyncOpenAI(
        # Both are always given, or the client would send the environment's key to this address.
        base_url=endpoint.base_url or OPENAI_URL,
        api_key=endpoint.api_key or "none",
        timeout=Timeout(endpoint.timeout, connect=min(CONNECT_SECONDS, endpoint.timeout)),
        max_retries=0,  # The client cannot retry a stream that fails midway, so all retries are ours.
    )
