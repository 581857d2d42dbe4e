"""HTTP for gateways, webhooks and traces: one attempt, no redirect or cookie, and bounds on size and time."""

import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx2

from .base import NoAnswer

MAX_ANSWER_BYTES = 2**20
LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True)
class Faults:
    """What staff are told. Each caller words its own, since only whole sentences can be translated."""

    slow: str
    unreachable: str
    too_large: str


class Transport:
    def __init__(self, faults: Faults, timeout: float) -> None:
        self._faults, self._timeout = faults, timeout
        self._client = httpx2.Client(
            # Nothing is unpacked, so a small answer cannot grow past the bound.
            headers={"Accept-Encoding": "identity", "User-Agent": "Switchboard"},
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),  # Receivers may share a host.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20),
            mounts={f"all://{host}": None for host in LOOPBACK},  # A proxy's loopback is not ours.
        )

    def deadline(self) -> float:
        """One timeout from now. Several requests may share it."""
        return time.monotonic() + self._timeout

    def send(
        self, method: str, url: str, headers: Mapping[str, str], body: str | bytes, deadline: float
    ) -> Answer:
        # On a thread, because httpx2 limits each read but neither their sum nor the DNS look-up.
        outcome: Future[Answer] = Future()

        def exchange() -> None:
            try:
                outcome.set_result(self._exchange(method, url, headers, body, deadline))
            except Exception as error:
                outcome.set_exception(error)

        try:
            wait = _seconds_until(deadline)
            threading.Thread(target=exchange, name="gateway-call", daemon=True).start()
            return outcome.result(wait)
        except (TimeoutError, httpx2.TimeoutException):
            problem = self._faults.slow
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
            # Only the class is named: the text may quote a header or the URL, and with them a secret.
            problem = self._faults.unreachable % {"error": type(error).__name__}
        raise NoAnswer(problem)

    def _exchange(
        self, method: str, url: str, headers: Mapping[str, str], body: str | bytes, deadline: float
    ) -> Answer:
        timeout, received = _seconds_until(deadline), bytearray()
        with self._client.stream(method, url, headers=headers, content=body, timeout=timeout) as response:
            for piece in response.iter_raw():
                _seconds_until(deadline)
                received += piece
                if len(received) > MAX_ANSWER_BYTES:
                    raise NoAnswer(self._faults.too_large)
            return Answer(response.status_code, response.headers, bytes(received))


def _seconds_until(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds
