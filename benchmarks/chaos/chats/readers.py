"""Staff who keep the console open, and page through it and the admin."""

import random
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import urlencode

from websockets.sync.client import connect

from ..caller import Caller
from .desk import Desk

_INBOX = "/console/inbox/open/"
_PAGES = (
    _INBOX,
    _INBOX + "{chat}/",
    "/console/ledger/",
    "/admin/",
    "/admin/dashboard/",
    "/admin/status/",
    "/admin/conversations/customer/",
    "/admin/conversations/conversation/",
    "/admin/conversations/conversation/?q=open",
    "/admin/conversations/conversation/{chat}/change/",
)
WATCH_SECONDS = 5


class Readers:
    def __init__(self, desk: Desk, stop: threading.Event, pause: float) -> None:
        self.counts: Counter[str] = Counter()
        self.seconds: list[float] = []
        self.refusals: list[str] = []
        self._desk, self._stop, self._pause, self._password = desk, stop, pause, secrets.token_hex()
        desk.cluster.install.run(
            *("createsuperuser", "--noinput", "--username=reader", "--email=reader@example.com"),
            DJANGO_SUPERUSER_PASSWORD=self._password,
        )

    def visits(self, people: int) -> list[Callable[[], None]]:
        browsers = [Caller(*self._desk.cluster.urls) for _ in range(people)]
        for browser in browsers:
            browser.log_in("reader", self._password)
        return [partial(habit, browser) for browser in browsers for habit in (self._page, self._watch)]

    def _page(self, browser: Caller) -> None:
        while not self._stop.wait(self._pause):
            path, start = random.choice(_PAGES).format(chat=self._a_chat()), time.monotonic()
            response = browser.send("GET", path, follow_redirects=True)
            self.seconds.append(time.monotonic() - start)
            self.counts["staff pages read"] += 1
            if response.status_code != 200 or "login" in response.url.path:
                self.refusals.append(f"{path} gave {response.status_code} at {response.url.path}")

    def _watch(self, browser: Caller) -> None:
        while not self._stop.is_set():
            url, page = browser.any_url(), urlencode({"page": f"{_INBOX}{self._a_chat()}/"})
            address, cookie = f"{url.replace('http', 'ws')}/ws/console?{page}", {"Cookie": browser.cookies}
            leave_at = time.monotonic() + WATCH_SECONDS
            with (
                connect(address, origin=url, additional_headers=cookie, proxy=None, max_queue=None) as socket,
                suppress(TimeoutError),
            ):
                while (left := leave_at - time.monotonic()) > 0:
                    socket.recv(left)
                    self.counts["console updates received"] += 1

    def _a_chat(self) -> str:
        """One of the latest."""
        while not (started := [each for each in list(self._desk.customers.values()) if each.acknowledged]):
            time.sleep(0.1)
        return random.choice(started[-15:]).chat.id
