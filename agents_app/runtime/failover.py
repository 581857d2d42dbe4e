"""Bounded retries on a provider, then its fallbacks."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import TypeVar

from .providers.base import ProviderError
from .values import Endpoint

T = TypeVar("T")

ATTEMPTS = 3
BACKOFF_SECONDS = 0.4
MAX_WAIT_SECONDS = 5


class ProvidersFailed(Exception):
    pass


async def with_failover(
    call: Callable[[Endpoint], Awaitable[T]], endpoints: Mapping[str, Endpoint], name: str, failed: set[str]
) -> T:
    """`failed` names the providers that have been given up, which the turn's later calls skip."""
    last_failure = "it failed earlier in this turn"
    for endpoint in _chain(endpoints, name):
        if endpoint.name in failed:
            continue
        # A hung provider gets one more try, not two: the customer is waiting.
        give_up_at = time.monotonic() + endpoint.timeout * 1.5
        for attempt in range(1, ATTEMPTS + 1):
            try:
                return await call(endpoint)
            except ProviderError as failure:
                last_failure = str(failure)
                wait = _wait_before_retry(failure, attempt)
            if wait is None or attempt == ATTEMPTS or time.monotonic() > give_up_at:
                break
            await asyncio.sleep(wait)
        failed.add(endpoint.name)
    raise ProvidersFailed(last_failure)


def _chain(endpoints: Mapping[str, Endpoint], name: str) -> Iterator[Endpoint]:
    seen = set()
    endpoint = endpoints.get(name)
    while endpoint and endpoint.name not in seen:
        yield endpoint
        seen.add(endpoint.name)
        endpoint = endpoints.get(endpoint.fallback) if endpoint.fallback else None


def _wait_before_retry(error: ProviderError, attempt: int) -> float | None:
    if 0 < error.status < 500 and error.status not in (408, 409, 429):
        return None
    asked = int(error.retry_after) if error.retry_after.isdecimal() else 0
    wait = max(asked, BACKOFF_SECONDS * attempt * random.uniform(0.75, 1.25))
    return wait if wait <= MAX_WAIT_SECONDS else None
