"""HTTP that sends again until it has a clear answer."""

from contextlib import suppress
from typing import Any

import httpx2

from .waiting import tries


class Caller:
    def __init__(self, url: str, key: str = "") -> None:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        self._client = httpx2.Client(
            base_url=url, headers=headers, limits=limits, timeout=30, trust_env=False
        )

    def send(self, method: str, path: str, **options: Any) -> httpx2.Response:
        for _ in tries(f"an answer to {method} {path}", pause=0.5):
            with suppress(httpx2.TransportError):
                if (response := self._client.request(method, path, **options)).status_code < 500:
                    break
        return response

    def submit(self, path: str, **fields: str) -> httpx2.Response:
        """Post a form, as the browser that holds this caller's cookies."""
        return self.send(
            "POST", path, data=fields | {"csrfmiddlewaretoken": self._client.cookies["csrftoken"]}
        )

    def log_in(self, username: str, password: str) -> None:
        self.send("GET", "/login/")
        assert self.submit("/login/", username=username, password=password).is_redirect, "Not logged in"
