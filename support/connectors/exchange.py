"""One HTTP request, to the very address given: no redirect, proxy or cookie, and bounds on size and time."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import aiohttp
from django.utils.translation import gettext_noop
from yarl import URL

from .base import TOO_SLOW, Verdict

MAX_REPLY_BYTES = 2**20
_UNREACHABLE = gettext_noop("The shop could not be reached (%(error)s).")
_BROKEN = gettext_noop("The connection broke before the answer was whole (%(error)s).")
_TOO_LARGE = gettext_noop("The reply is larger than 1 MiB.")
_COMPRESSED = gettext_noop("The reply is compressed, although a plain one was asked for.")


class NoReply(Exception):
    def __init__(self, verdict: Verdict, problem: str) -> None:
        self.verdict, self.problem = verdict, problem


@dataclass(frozen=True)
class Reply:
    status: int
    text: str = ""
    problem: str = ""
    """Why the body was not read."""


async def exchange(method: str, url: str, headers: Mapping[str, str], body: str, seconds: float) -> Reply:
    has_connected = False

    async def note_sending(*_: object) -> None:
        nonlocal has_connected
        has_connected = True

    tracing = aiohttp.TraceConfig()
    tracing.on_connection_create_end.append(note_sending)
    # A session of its own, so that nothing passes from one customer's call to another's.
    session = aiohttp.ClientSession(auto_decompress=False, trust_env=False, trace_configs=[tracing])
    session._retry_connection = False  # It would send a PUT or a DELETE again when the connection drops.
    try:
        async with (
            session,
            asyncio.timeout(seconds),
            session.request(
                method,
                URL(url, encoded=True),
                headers={**headers, "Accept-Encoding": "identity"},
                data=body.encode() or None,
                allow_redirects=False,
            ) as response,
        ):
            return await _read(response)
    except (aiohttp.ClientError, OSError, ValueError) as error:
        # Only the class is named: the text may quote a header or the URL.
        cause = {"error": type(error).__name__, "seconds": f"{seconds:g}"}
        if not has_connected:
            raise NoReply(Verdict.NOT_REACHED, _UNREACHABLE % cause) from None
        raise NoReply(
            Verdict.UNCLEAR, (TOO_SLOW if isinstance(error, TimeoutError) else _BROKEN) % cause
        ) from None


async def _read(response: aiohttp.ClientResponse) -> Reply:
    if response.headers.get("Content-Encoding", "").lower() not in ("", "identity"):
        return Reply(response.status, problem=_COMPRESSED)
    received = bytearray()
    async for piece in response.content.iter_any():
        received += piece
        if len(received) > MAX_REPLY_BYTES:
            return Reply(response.status, problem=_TOO_LARGE)
    with suppress(LookupError, ValueError):
        return Reply(response.status, received.decode(response.charset or "utf-8").removeprefix("\ufeff"))
    return Reply(response.status, received.decode(errors="replace"))
