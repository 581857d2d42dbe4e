"""Post a request and read its answer as server-sent events."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextvars import Context
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from ..values import Endpoint
from . import base
from .base import ProviderError

MAX_LINE_BYTES = 2**20

_sessions: dict[asyncio.AbstractEventLoop, tuple[aiohttp.ClientSession, asyncio.Task[None]]] = {}


async def post_for_events(
    endpoint: Endpoint, path: str, body: dict[str, Any]
) -> AsyncGenerator[dict[str, Any], None]:
    url = base.base_url(endpoint).rstrip("/") + path
    connect = base.connect_seconds(endpoint)
    try:
        async with _session().post(
            url,
            json=body,
            headers={"Authorization": f"Bearer {base.api_key(endpoint)}"},
            timeout=aiohttp.ClientTimeout(sock_connect=connect, sock_read=endpoint.timeout),
            proxy=_proxy_for(url),
            allow_redirects=False,  # The conversation goes only where an administrator has said.
        ) as response:
            if response.status != 200:
                raise base.refusal(
                    response.status, _error_in(await response.content.read(8192)), response.headers
                )
            partial_line = b""
            async for received in response.content.iter_any():
                *lines, partial_line = (partial_line + received).split(b"\n")
                if len(partial_line) > MAX_LINE_BYTES:
                    raise ProviderError("the answer is not a stream of events")
                for event in filter(None, map(_event_in, lines)):
                    yield event
            if event := _event_in(partial_line):
                yield event
    except TimeoutError:
        raise ProviderError(base.TOO_SLOW) from None
    except aiohttp.ClientError as error:
        raise ProviderError(base.UNREACHABLE, error) from None


def _event_in(line: bytes) -> Any:
    data = line[5:].strip() if line.startswith(b"data:") else b""
    return json.loads(data) if data not in (b"", b"[DONE]") else None


def _error_in(body: bytes) -> object:
    try:
        return json.loads(body)["error"]
    except (ValueError, LookupError, TypeError):
        return body.decode(errors="replace")


@lru_cache(maxsize=64)
def _proxy_for(url: str) -> str | None:
    """Once for each address. aiohttp's own `trust_env` would visit a thread on every call."""
    parts = urlsplit(url)
    return None if proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)


def _session() -> aiohttp.ClientSession:
    loop = asyncio.get_running_loop()
    if loop not in _sessions:
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": base.USER_AGENT},
        )
        _sessions[loop] = session, loop.create_task(_close_with_the_loop(session), context=Context())
    return _sessions[loop][0]


async def _close_with_the_loop(session: aiohttp.ClientSession) -> None:
    """A loop that is shutting down cancels its tasks."""
    try:
        await asyncio.Event().wait()
    finally:
        del _sessions[asyncio.get_running_loop()]
        await session.close()
