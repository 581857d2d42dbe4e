"""The model that the SDK's agents call.

It streams from the provider to the customer by itself, and gives the Runner only whole answers that have
been masked and checked. So a stream that fails midway can be tried again, and no tool runs on half of one.
"""

import asyncio
import json
import math
import re
from functools import partial
from typing import Any

from agents import Model, ModelResponse, Usage
from agents.models.fake_id import FAKE_RESPONSES_ID
from openai.types.responses import (
    ResponseFunctionToolCall,
    ResponseOutputMessage,
    ResponseOutputText,
)

from agents_app.guardrails.folding import is_blank
from agents_app.guardrails.masking import mask, mask_data

from . import providers
from .failover import with_failover
from .history import NOTE, to_json
from .providers.base import STREAM_FAILED, TOO_SLOW, Answer, ProviderError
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
    model = providers.model_name(endpoint, "" if is_fallback else turn.agent.model)
    step = turn.start_step("model", model, endpoint.name)
    stream = ReplyStream(turn.spec.rules_for(turn.agent, "output"), turn.spared)
    try:
        async with asyncio.timeout(endpoint.timeout * TIMEOUTS_PER_CALL):
            answer = await providers.ask(endpoint, model, request, partial(_show, turn, stream))
        _count_usage(step, answer, endpoint)
        text = _usable_text(reply_text(stream.raw, turn.spared), answer)
        calls = [_clean_call(turn, call) for call in answer.calls]
    except Exception as error:
        failure = _as_provider_error(error)
        step.end(str(failure), ok=False)
        step.error = mask(failure.details.replace(endpoint.api_key or "\0", "[key]"))[:300]
        if stream.released:
            turn.emit(Discard())
        raise failure from None
    except asyncio.CancelledError:
        step.end("interrupted", ok=False)
        raise
    step.end(", ".join(["replied"] * bool(text) + [f"called {call.name}" for call in calls]), ok=True)
    return [*answer.reasoning, *([_message(text)] if text else []), *calls], text, stream.released


def _show(turn: TurnState, stream: ReplyStream, piece: str) -> None:
    if shown := stream.add(piece):
        turn.emit(Delta(shown, turn.agent.name))
    if len(stream.raw) > MAX_REPLY_CHARACTERS:
        raise ProviderError(f"the answer ran past {MAX_REPLY_CHARACTERS} characters")


def _usable_text(text: str, answer: Answer) -> str:
    if NOTE in text:
        raise ProviderError("the answer repeated or made up an internal note")
    if not is_blank(text):
        return text
    if answer.calls:
        return ""
    raise ProviderError("the answer was empty")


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


def _count_usage(step: Step, answer: Answer, endpoint: Endpoint) -> None:
    price = answer.input_tokens * endpoint.input_price + answer.output_tokens * endpoint.output_price
    step.input_tokens, step.output_tokens, step.cost = (
        answer.input_tokens,
        answer.output_tokens,
        float(price / 10**6),
    )


def _as_provider_error(error: Exception) -> ProviderError:
    if isinstance(error, ProviderError):
        return error
    return ProviderError(TOO_SLOW) if isinstance(error, TimeoutError) else ProviderError(STREAM_FAILED, error)
