"""The model that the SDK's agents call.

It streams from the provider to the customer by itself, and gives the Runner only whole answers that have
been masked and checked. So a stream that fails midway can be tried again, and no tool runs on half of one.
"""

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
from agents_app.spec.references import SEND_REPLY
from agents_app.wording import gettext_noop

from .asking import Listener, ModelChoice, ask_model
from .history import NOTE, to_json
from .providers.base import Answer, ProviderError, Request
from .replies import deliver
from .reply_stream import ReplyStream, reply_text
from .state import Answered, TurnState, current_turn
from .tool_calls import UNPARSED
from .values import Delta, Discard, Escalation

_CODE_FENCE = re.compile(r"\A```\w*|```\Z")


class TurnModel(Model):
    async def get_response(self, *, tracing: Any, **request: Any) -> ModelResponse:  # type: ignore[override]
        turn = current_turn.get()
        agent = turn.agent
        if not turn.stop and _must_hand_off(turn) and not request["handoffs"]:
            turn.escalate(
                Escalation(
                    gettext_noop("%(agent)s must hand off, but no handoff's condition is met.")
                    % {"agent": agent.name}
                )
            )
        if turn.stop:
            raise turn.stop
        choice = ModelChoice(agent.provider, agent.model, agent.settings, _writes_no_prose(turn))
        heard = await ask_model(turn, choice, request, partial(_Reply, turn, request), turn.failed_providers)
        if heard.text:
            await deliver(turn, heard.text, shown=heard.stream.released, is_final=not heard.has_calls)
        if turn.stop:
            raise turn.stop
        if not heard.has_calls:
            raise Answered  # The Runner would go over the whole team, for a result that nobody reads.
        return ModelResponse(output=heard.items, usage=Usage(), response_id=None)

    def stream_response(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("A turn streams through run_turn, not through the Runner.")


def _must_hand_off(turn: TurnState) -> bool:
    return turn.agent.must_hand_off and not turn.consultation


def _writes_no_prose(turn: TurnState) -> bool:
    return _must_hand_off(turn) or bool(turn.agent.output_schema)


class _Reply(Listener):
    def __init__(self, turn: TurnState, request: Request) -> None:
        self._turn, self._request = turn, request
        self._is_shown = not (turn.consultation or _writes_no_prose(turn))
        self.stream = ReplyStream(turn.spec.rules_for(turn.agent, "output"), turn.spared)

    def hear(self, piece: str) -> None:
        super().hear(piece)
        if self._is_shown and (shown := self.stream.add(piece)):
            self._turn.emit(Delta(shown, self._turn.agent.name))

    def accept(self, answer: Answer) -> str:
        text, calls = _usable_text(reply_text(self.raw, self._turn.spared), answer), answer.calls
        if _writes_no_prose(self._turn):
            text, calls = "", calls or [self._call_meant_by(text)]
        calls = [_clean_call(self._turn, call) for call in calls]
        self.text, self.has_calls = text, bool(calls)
        self.items: list[Any] = [*answer.reasoning, *([_message(text)] if text else []), *calls]
        return ", ".join(["replied"] * bool(text) + [f"called {call.name}" for call in calls])

    def abandon(self) -> None:
        if self.stream.released:
            self._turn.emit(Discard())

    def _call_meant_by(self, text: str) -> ResponseFunctionToolCall:
        """Some servers, Ollama among them, ignore `tool_choice`."""
        if self._turn.agent.output_schema:
            name, arguments = SEND_REPLY, _CODE_FENCE.sub("", text)
        elif len(handoffs := self._request["handoffs"]) == 1:
            name, arguments = handoffs[0].tool_name, to_json({"intent": text})
        else:
            raise ProviderError("the agent must hand off, and answered instead")
        return ResponseFunctionToolCall(type="function_call", call_id="", name=name, arguments=arguments)


def _usable_text(text: str, answer: Answer) -> str:
    if NOTE in text:
        raise ProviderError("the answer repeated or made up an internal note")
    if not is_blank(text):
        return text
    if answer.calls:
        return ""
    raise ProviderError("the answer was empty")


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
