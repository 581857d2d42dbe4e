"""Chat Completions as compatible servers really send it, read cheaply enough for many turns at once."""

import json
from collections.abc import AsyncIterator, Iterator
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import httpx2
from openai import AsyncOpenAI, Omit
from openai.types.chat import ChatCompletionChunk

MAX_LINE_BYTES = 2**20


class BadAnswer(Exception):
    """The provider began with success, but what it sent is no usable answer."""


class StreamedError(Exception):
    """An error that the provider reported in mid-stream, in its own words."""


class ProviderClient(AsyncOpenAI):
    """The stock client, except for its headers and how it streams a chat completion."""

    @property
    def default_headers(self) -> dict[str, Any]:
        # Not the stock ones: they take in OPENAI_* variables, which are not for every provider to see.
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "Switchboard"}

    @cached_property
    def chat(self) -> Any:
        return SimpleNamespace(completions=SimpleNamespace(create=self._stream_chat))

    async def _stream_chat(
        self, *, extra_headers: Any, extra_query: Any, extra_body: Any, **fields: Any
    ) -> AsyncIterator[ChatCompletionChunk]:
        # The stock method would first walk the whole body by its type hints, to change nothing.
        body = {name: value for name, value in fields.items() if not isinstance(value, Omit)}
        if "deepseek" in body["model"].lower():
            # In thinking mode it refuses a history without this field, and we store no reasoning.
            for message in body["messages"]:
                if message["role"] == "assistant":
                    message.setdefault("reasoning_content", "")
        response: Any = await self.post("/chat/completions", body=body, cast_to=httpx2.Response, stream=True)
        return _chunks(response)


async def _chunks(response: httpx2.Response) -> AsyncIterator[ChatCompletionChunk]:
    """Yield the stream's chunks, and fail where the SDK would take a cut-off stream for a whole one."""
    finish_reason = None
    try:
        async for lines in _lines_as_received(response):
            for chunk in _joined(_parse(lines)):
                for choice in chunk.get("choices") or ():
                    finish_reason = choice.get("finish_reason") or finish_reason
                yield ChatCompletionChunk.construct(**chunk)
    finally:
        await response.aclose()
    if finish_reason in (None, "length", "content_filter", "error"):
        raise BadAnswer(f"the answer was cut off (finish reason: {finish_reason or 'none'})")


async def _lines_as_received(response: httpx2.Response) -> AsyncIterator[list[bytes]]:
    partial_line = b""
    async for received in response.aiter_bytes():
        *lines, partial_line = (partial_line + received).split(b"\n")
        if len(partial_line) > MAX_LINE_BYTES:
            raise BadAnswer("the answer is not a stream of events")
        yield lines
    yield [partial_line]


def _parse(lines: list[bytes]) -> Iterator[dict[str, Any]]:
    for line in lines:
        if not line.startswith(b"data:") or (data := line[5:].strip()) in (b"", b"[DONE]"):
            continue
        chunk = json.loads(data)
        if error := chunk.get("error"):
            raise StreamedError(error.get("message", error) if isinstance(error, dict) else error)
        for choice in chunk.get("choices") or ():
            delta = choice.get("delta") or {}
            if isinstance(parts := delta.get("content"), list):  # Mistral sends thoughts and text as parts.
                delta["content"] = "".join(part["text"] for part in parts if part["type"] == "text")
        yield chunk


def _joined(chunks: Iterator[dict[str, Any]]) -> list[dict[str, Any]]:
    """Join text that arrived together: the SDK's work is by the chunk, and most are one token."""
    joined: list[dict[str, Any]] = []
    for chunk in chunks:
        if joined and _is_only_text(chunk) and _is_only_text(joined[-1]):
            joined[-1]["choices"][0]["delta"]["content"] += chunk["choices"][0]["delta"]["content"]
        else:
            joined.append(chunk)
    return joined


def _is_only_text(chunk: dict[str, Any]) -> bool:
    match chunk.get("choices"):
        case [{"delta": {"content": str(), **rest}} as choice]:
            rest.pop("role", None)
            return not (any(rest.values()) or choice.get("finish_reason") or chunk.get("usage"))
    return False
