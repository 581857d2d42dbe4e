from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from agents import ModelSettings
from openai.types.responses import ResponseFunctionToolCall, ResponseReasoningItem

from agents_app.guardrails.masking import mask

from ..values import Endpoint

USER_AGENT = "Switchboard"
OPENAI_URL = "https://api.openai.com/v1"
CONNECT_SECONDS = 5
TOO_SLOW = "the call took too long"
UNREACHABLE = "the connection failed"
STREAM_FAILED = "the stream failed"

Request = dict[str, Any]
"""The arguments that the Runner gives a model: `system_instructions`, `input`, `tools` and so on."""
OnText = Callable[[str], None]


@dataclass
class Answer:
    """A whole answer, but for its text."""

    calls: list[ResponseFunctionToolCall] = field(default_factory=list)
    reasoning: list[ResponseReasoningItem] = field(default_factory=list)
    """Only what the provider needs sent back within the run."""
    input_tokens: int = 0
    output_tokens: int = 0


class ProviderError(Exception):
    """Its message is in our words and may be logged. `details` are the provider's, and may quote anyone."""

    def __init__(self, summary: str, details: object = "", *, status: int = 0, retry_after: str = "") -> None:
        super().__init__(summary)
        self.details = str((details.get("message") if isinstance(details, dict) else None) or details or "")
        self.status, self.retry_after = status, retry_after


def lone_request(instructions: str, message: str, tools: Sequence[Any] = ()) -> Request:
    """For a call outside any run."""
    return {
        "system_instructions": instructions,
        "input": [{"role": "user", "content": message}],
        "model_settings": ModelSettings(),
        "tools": list(tools),
        "handoffs": [],
        "output_schema": None,
    }


def base_url(endpoint: Endpoint) -> str:
    return endpoint.base_url or OPENAI_URL


def api_key(endpoint: Endpoint) -> str:
    return endpoint.api_key or "none"


def connect_seconds(endpoint: Endpoint) -> float:
    return min(CONNECT_SECONDS, endpoint.timeout)


def as_provider_error(error: Exception) -> ProviderError:
    if isinstance(error, ProviderError):
        return error
    return ProviderError(TOO_SLOW) if isinstance(error, TimeoutError) else ProviderError(STREAM_FAILED, error)


def safe_details(error: ProviderError, endpoint: Endpoint) -> str:
    return mask(error.details.replace(endpoint.api_key or "\0", "[key]"))[:300]


def refusal(status: int, details: object, headers: Any) -> ProviderError:
    return ProviderError(f"HTTP {status}", details, status=status, retry_after=headers.get("retry-after", ""))
