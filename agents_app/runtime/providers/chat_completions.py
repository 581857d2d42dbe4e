"""Chat Completions, as compatible servers really send it.

The SDK converts the request, but not the answer: its reader takes a cut-off stream for a whole one, fails on
Mistral's, and builds several objects for every token.
"""

from collections import defaultdict
from contextlib import aclosing
from typing import Any

from agents import ModelSettings
from agents.models.chatcmpl_converter import Converter
from agents.models.fake_id import FAKE_RESPONSES_ID
from openai.types.responses import ResponseFunctionToolCall, ResponseReasoningItem
from openai.types.responses.response_reasoning_item import Summary

from ..values import Endpoint
from .base import STREAM_FAILED, Answer, OnText, ProviderError, Request
from .http import post_for_events

_CUT_OFF = (None, "length", "content_filter", "error")


async def ask(endpoint: Endpoint, model: str, request: Request, on_text: OnText) -> Answer:
    answer, finish_reason, reasoning = Answer(), None, ""
    calls: defaultdict[object, ResponseFunctionToolCall] = defaultdict(_blank_call)
    body = _body(model, request) | _settings(endpoint, model, request["model_settings"])
    if not endpoint.base_url:  # OpenAI may otherwise keep a copy. Other servers may refuse the field.
        body["store"] = False
    async with aclosing(post_for_events(endpoint, "/chat/completions", body)) as chunks:
        async for chunk in chunks:
            if error := chunk.get("error"):
                raise ProviderError(STREAM_FAILED, error)
            if usage := chunk.get("usage"):
                answer.input_tokens = usage.get("prompt_tokens") or 0
                answer.output_tokens = usage.get("completion_tokens") or 0
            for choice in chunk.get("choices") or ():
                finish_reason = choice.get("finish_reason") or finish_reason
                delta = choice.get("delta") or {}
                if text := _text_in(delta.get("content")):
                    on_text(text)
                reasoning += delta.get("reasoning_content") or ""
                for fragment in delta.get("tool_calls") or ():
                    _extend(calls[_key_of(fragment, calls)], fragment)
    if finish_reason in _CUT_OFF:
        raise ProviderError(f"the answer was cut off (finish reason: {finish_reason or 'none'})")
    answer.calls = list(calls.values())
    if reasoning:  # The SDK sends it back to DeepSeek, which requires that.
        summary = [Summary(type="summary_text", text=reasoning)]
        answer.reasoning = [ResponseReasoningItem(type="reasoning", id=FAKE_RESPONSES_ID, summary=summary)]
    return answer


def _body(model: str, request: Request) -> dict[str, Any]:
    messages: list[Any] = Converter.items_to_messages(request["input"], model=model)
    if _is_deepseek(model):
        # In thinking mode it refuses a history without this field, and we store no reasoning.
        for message in messages:
            if message["role"] == "assistant":
                message.setdefault("reasoning_content", "")
    body = {
        "model": model,
        "messages": [{"role": "system", "content": request["system_instructions"]}, *messages],
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    tools = [*map(Converter.tool_to_openai, request["tools"])]
    tools += map(Converter.convert_handoff_tool, request["handoffs"])
    return body | {"tools": tools} if tools else body


def _settings(endpoint: Endpoint, model: str, settings: ModelSettings) -> dict[str, Any]:
    values = {
        "temperature": settings.temperature,
        "top_p": settings.top_p,
        # OpenAI's reasoning models refuse the old name, and many other servers know no other.
        "max_tokens" if endpoint.base_url else "max_completion_tokens": settings.max_tokens,
        "reasoning_effort": settings.reasoning and settings.reasoning.effort,
        # In thinking mode DeepSeek refuses "required".
        "tool_choice": None if _is_deepseek(model) else settings.tool_choice,
    }
    return {name: value for name, value in values.items() if value is not None}


def _is_deepseek(model: str) -> bool:
    return "deepseek" in model.lower()


def _text_in(content: str | list[Any] | None) -> str | None:
    if isinstance(content, list):  # Mistral sends thoughts and text as parts.
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content


def _blank_call() -> ResponseFunctionToolCall:
    return ResponseFunctionToolCall(type="function_call", call_id="", name="", arguments="")


def _key_of(fragment: dict[str, Any], calls: dict[Any, ResponseFunctionToolCall]) -> object:
    """A fragment starts a call or continues the latest at its index. Some servers put all calls at one."""
    index = fragment.get("index")
    if fragment.get("id") and (fragment.get("function") or {}).get("name"):
        return index, fragment["id"]
    return next((key for key in reversed(calls) if key[0] == index), (index, None))


def _extend(call: ResponseFunctionToolCall, fragment: dict[str, Any]) -> None:
    function = fragment.get("function") or {}
    call.call_id = call.call_id or fragment.get("id") or ""
    call.name = function.get("name") or call.name
    call.arguments += function.get("arguments") or ""
    if google := (fragment.get("extra_content") or {}).get("google"):
        call.provider_data = google  # type: ignore[attr-defined]  # Gemini wants its signature back.
