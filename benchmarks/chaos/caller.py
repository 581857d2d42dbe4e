"""HTTP that sends again until it has a clear answer."""

import random
from contextlib import suppress
from typing import Any

import httpx2

from .waiting import tries


class Caller:
    def __init__(self, *urls: str, key: str = "") -> None:
        self._urls = urls
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        self._client = httpx2.Client(headers=headers, limits=limits, timeout=30, trust_env=False)

    @property
    def cookies(self) -> str:
        return "; ".join(f"{name}={value}" for name, value in self._client.cookies.items())

    def any_url(self) -> str:
        """In place of a load balancer."""
        return random.choice(self._urls)

    def send(self, method: str, path: str, **options: Any) -> httpx2.Response:
        for _ in tries(f"an answer to {method} {path}", pause=0.5):
            with suppress(httpx2.TransportError):
                response = self._client.request(method, self.any_url() + path, **options)
                if response.status_code < 500:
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
