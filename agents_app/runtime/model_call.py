"""The model that the SDK's agents call.

It streams from the provider to the customer by itself, and gives the Runner only whole answers that have
been masked and checked. So a stream that fails midway can be tried again, and no tool runs on half of one.
"""

import asyncio
import json
import math
import re
from contextlib import aclosing
from functools import partial
from typing import Any

import httpx2
from agents import Model, ModelResponse, ModelTracing, Usage
from agents.models.fake_id import FAKE_RESPONSES_ID
from openai import APIConnectionError, APIStatusError, APITimeoutError
from openai.types.responses import (
    Response,
    ResponseFunctionToolCall,
    ResponseOutputMessage,
    ResponseOutputText,
)

from agents_app.guardrails.folding import fold
from agents_app.guardrails.masking import mask, mask_data

from .chat_completions import BadAnswer
from .clients import Client, client_for
from .failover import CallFailed, with_failover
from .history import NOTE, to_json
from .reply_stream import ReplyStream, reply_text
from .screening import screen_reply, withhold_reply
from .state import Halt, TurnState, current_turn
from .tool_calls import UNPARSED
from .values import Delta, Discard, Endpoint, Kind, Step

MAX_REPLY_CHARACTERS = 32_000
TIMEOUTS_PER_CALL = 3  # Some gateways send keep-alives for ever, so silence is not the only limit.


class TurnModel(Model):
    async def get_response(  # type: ignore[override]
        self, *, model_settings: Any, tracing: Any, **request: Any
    ) -> ModelResponse:
        turn = current_turn.get()
        if turn.stop:
            raise turn.stop
        call = partial(_attempt, turn, request)
        items, text, shown = await with_failover(
            call, turn.context.endpoints, turn.agent.provider, turn.failed_providers
        )
        if text:
            _deliver(turn, text, shown)
        return ModelResponse(output=items, usage=Usage(), response_id=None)

    def stream_response(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("A turn streams through run_turn, not through the Runner.")


async def _attempt(
    turn: TurnState, request: dict[str, Any], endpoint: Endpoint
) -> tuple[list[Any], str, str]:
    is_fallback = endpoint is not turn.context.endpoints[turn.agent.provider]
    client = client_for(endpoint, "" if is_fallback else turn.agent.model)
    step = turn.start_step("model", client.name, endpoint.name)
    stream = ReplyStream(turn.spec.rules_for(turn.agent, "output"), turn.spared)
    try:
        async with asyncio.timeout(endpoint.timeout * TIMEOUTS_PER_CALL):
            response = await _read(turn, client, request, stream)
        _count_usage(step, response, endpoint)
        text = reply_text(stream.raw or response.output_text, turn.spared)
        calls = [_clean_call(turn, item) for item in response.output if item.type == "function_call"]
        if not fold(text).strip():
            text = ""
        if not text and not calls:
            raise BadAnswer("the answer was empty")
        if NOTE in text:
            raise BadAnswer("the answer repeated or made up an internal note")
    except Exception as error:
        summary, details = _describe(error)
        step.end(summary, ok=False)
        step.error = mask(details.replace(endpoint.api_key or "\0", "[key]"))[:300]
        if stream.released:
            turn.emit(Discard())
        raise CallFailed(step.result) from error
    except asyncio.CancelledError:
        step.end("interrupted", ok=False)
        raise
    step.end(", ".join(["replied"] * bool(text) + [f"called {call.name}" for call in calls]), ok=True)
    # DeepSeek wants its reasoning back within a run. OpenAI's cannot be sent back, as it is not stored.
    keeps_reasoning = endpoint.style == "chat_completions"
    reasoning = [item for item in response.output if keeps_reasoning and item.type == "reasoning"]
    return [*reasoning, *([_message(text)] if text else []), *calls], text, stream.released


async def _read(turn: TurnState, client: Client, request: dict[str, Any], stream: ReplyStream) -> Response:
    response = None
    events: Any = client.model.stream_response(
        model_settings=client.settings, tracing=ModelTracing.DISABLED, **request
    )
    async with aclosing(events):
        async for event in events:
            if event.type == "response.output_text.delta":
                if shown := stream.add(event.delta):
                    turn.emit(Delta(shown, turn.agent.name))
                if len(stream.raw) > MAX_REPLY_CHARACTERS:
                    raise BadAnswer(f"the answer ran past {MAX_REPLY_CHARACTERS} characters")
            elif event.type == "response.completed":
                response = event.response
    if not isinstance(response, Response):
        raise BadAnswer("the answer was cut off")
    return response


def _deliver(turn: TurnState, text: str, shown: str) -> None:
    if rule := screen_reply(turn, text):
        if shown:
            turn.emit(Discard())
        withhold_reply(turn, text, rule)
        raise Halt
    if rest := text[len(shown) :]:
        turn.emit(Delta(rest, turn.agent.name))
    turn.record(Kind.AGENT, text)


def _message(text: str) -> ResponseOutputMessage:
    content = ResponseOutputText(type="output_text", text=text, annotations=[])
    return ResponseOutputMessage(
        id=FAKE_RESPONSES_ID, type="message", role="assistant", status="completed", content=[content]
    )


def _clean_call(turn: TurnState, call: ResponseFunctionToolCall) -> ResponseFunctionToolCall:
    """Give the call masked, well-formed arguments and an id of its own. Some servers repeat theirs."""
    call_id = (
        call.call_id if call.call_id and call.call_id not in turn.call_ids else f"r{len(turn.call_ids):08d}"
    )
    turn.call_ids.add(call_id)
    try:
        arguments = json.loads(call.arguments or "{}", parse_constant=str, parse_float=_finite)
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict):
        arguments = {UNPARSED: call.arguments[:1000]}
    cleaned = {
        "id": FAKE_RESPONSES_ID,
        "call_id": call_id,
        "name": re.sub(r"[^\w-]", "_", mask(call.name), flags=re.ASCII)[:64] or "unnamed",
        "arguments": to_json(mask_data(arguments, turn.spared)),
    }
    return call.model_copy(update=cleaned)


def _finite(text: str) -> float | str:
    """JSON in the database has no infinity."""
    return float(text) if math.isfinite(float(text)) else text


def _count_usage(step: Step, response: Response, endpoint: Endpoint) -> None:
    if usage := response.usage:
        step.input_tokens, step.output_tokens = usage.input_tokens or 0, usage.output_tokens or 0
        price = step.input_tokens * endpoint.input_price + step.output_tokens * endpoint.output_price
        step.cost = float(price / 1_000_000)


def _describe(error: Exception) -> tuple[str, str]:
    """The fault in our words, which may be logged, and in the provider's, which may quote the customer."""
    match error:
        case BadAnswer():
            return str(error), ""
        case TimeoutError() | httpx2.TimeoutException() | APITimeoutError():
            return "the call took too long", ""
        case APIConnectionError() | httpx2.TransportError():
            return "the connection failed", str(error.__cause__ or error)
        case APIStatusError():
            details = error.body.get("message") if isinstance(error.body, dict) else error.body
            return f"HTTP {error.status_code}", str(details or "")
    return "the stream failed", str(error)
