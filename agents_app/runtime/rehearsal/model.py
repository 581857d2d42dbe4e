"""The rehearsal model as the Agents SDK sees it."""

import asyncio
import re
import time
from collections.abc import AsyncIterator
from typing import Any, cast
from uuid import uuid4

from agents import FunctionTool, Handoff, Model, ModelResponse, Tool, TResponseInputItem, Usage
from agents.items import TResponseStreamEvent
from openai.types.responses import (
    Response,
    ResponseCompletedEvent,
    ResponseFunctionToolCall,
    ResponseOutputMessage,
    ResponseOutputText,
    ResponseTextDeltaEvent,
    ResponseUsage,
)
from openai.types.responses.response_usage import InputTokensDetails, OutputTokensDetails

from ..history import Item, to_json
from ..prompts import JUDGE_HEADING
from .chat import Call, Chat, Move
from .decision import Decision
from .judge import verdict
from .prompt import Prompt
from .tool_view import ToolView
from .toolbox import Toolbox

PAUSE_SECONDS = 0.02
MAX_PIECES = 25
MIN_PIECE_CHARACTERS = 4
BYTES_PER_TOKEN = 4


class RehearsalModel(Model):
    async def stream_response(
        self,
        system_instructions: str | None,
        input: str | list[TResponseInputItem],
        model_settings: Any,
        tools: list[Tool],
        output_schema: Any,
        handoffs: list[Handoff],
        tracing: Any,
        previous_response_id: str | None = None,
        conversation_id: str | None = None,
        prompt: Any = None,
    ) -> AsyncIterator[TResponseStreamEvent]:
        items = [{"role": "user", "content": input}] if isinstance(input, str) else cast(list[Item], input)
        chat, instructions = Chat(items), system_instructions or ""
        if JUDGE_HEADING in instructions and not (tools or handoffs):
            move: Move = verdict(instructions.partition(JUDGE_HEADING)[2], chat.message)
        else:
            must_call = model_settings.tool_choice == "required"
            move = Decision(chat, Prompt(instructions), _toolbox(tools, handoffs), must_call=must_call).move()
        item_id = uuid4().hex
        output: ResponseFunctionToolCall | ResponseOutputMessage
        if isinstance(move, Call):
            written, pieces = to_json(move.arguments), []
            output = ResponseFunctionToolCall(
                type="function_call", call_id=item_id, name=move.name, arguments=written
            )
        else:
            written, pieces = move, _pieces(move)
            content = ResponseOutputText(type="output_text", text=written, annotations=[])
            output = ResponseOutputMessage(
                type="message", id=item_id, role="assistant", status="completed", content=[content]
            )
        for number, piece in enumerate(pieces):
            await asyncio.sleep(PAUSE_SECONDS)
            yield ResponseTextDeltaEvent(
                type="response.output_text.delta",
                delta=piece,
                item_id=item_id,
                output_index=0,
                content_index=0,
                logprobs=[],
                sequence_number=number,
            )
        response = Response(
            id=uuid4().hex,
            object="response",
            created_at=time.time(),
            model="rehearsal",
            status="completed",
            output=[output],
            parallel_tool_calls=False,
            tool_choice="auto",
            tools=[],
            usage=_usage(read=f"{system_instructions}{items}", written=written),
        )
        yield ResponseCompletedEvent(
            type="response.completed", response=response, sequence_number=len(pieces)
        )

    async def get_response(self, *args: Any, **kwargs: Any) -> ModelResponse:
        events = [event async for event in self.stream_response(*args, **kwargs)]
        response = cast(ResponseCompletedEvent, events[-1]).response
        tokens = cast(ResponseUsage, response.usage).model_dump(
            include={"input_tokens", "output_tokens", "total_tokens"}
        )
        return ModelResponse(output=response.output, usage=Usage(requests=1, **tokens), response_id=None)


def _toolbox(tools: list[Tool], handoffs: list[Handoff]) -> Toolbox:
    return Toolbox(
        [
            ToolView(each.name, each.description, each.params_json_schema)
            for each in tools
            if isinstance(each, FunctionTool)
        ],
        [
            ToolView(each.tool_name, each.tool_description, each.input_json_schema, each.agent_name)
            for each in handoffs
        ],
    )


def _pieces(text: str) -> list[str]:
    size = max(MIN_PIECE_CHARACTERS, len(text) // MAX_PIECES + 1)
    return re.findall(rf".{{1,{size}}}", text, re.DOTALL)


def _usage(*, read: str, written: str) -> ResponseUsage:
    input_tokens, output_tokens = (len(text.encode()) // BYTES_PER_TOKEN + 1 for text in (read, written))
    return ResponseUsage(
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        total_tokens=input_tokens + output_tokens,
        input_tokens_details=InputTokensDetails(cached_tokens=0, cache_write_tokens=0),
        output_tokens_details=OutputTokensDetails(reasoning_tokens=0),
    )
