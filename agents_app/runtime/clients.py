"""An SDK model for each endpoint, in either API style."""

import asyncio
from dataclasses import dataclass
from functools import lru_cache

from agents import Model, ModelSettings, OpenAIChatCompletionsModel, OpenAIResponsesModel
from agents.models.default_models import get_default_model, get_default_model_settings
from openai import Timeout

from .chat_completions import ProviderClient
from .values import Endpoint

OPENAI_URL = "https://api.openai.com/v1"
CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Client:
    model: Model
    name: str
    settings: ModelSettings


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
            return Client(OpenAIChatCompletionsModel(name, _connection(endpoint, loop)), name, settings)


@lru_cache(maxsize=32)
def _connection(endpoint: Endpoint, loop: asyncio.AbstractEventLoop) -> ProviderClient:
    """One for each loop, since a connection pool cannot cross loops."""
    return ProviderClient(
        # Both are always given, or the client would send the environment's key to this address.
        base_url=endpoint.base_url or OPENAI_URL,
        api_key=endpoint.api_key or "none",
        timeout=Timeout(endpoint.timeout, connect=min(CONNECT_SECONDS, endpoint.timeout)),
        max_retries=0,  # The client cannot retry a stream that fails midway, so all retries are ours.
    )
