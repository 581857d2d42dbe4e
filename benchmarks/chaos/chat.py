"""A customer's client, which reconnects and resends as docs/api.md says."""

import json
import logging
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from .caller import Caller
from .waiting import tries

Frame = dict[str, Any]

RESEND_SECONDS = 3

logging.getLogger("websockets.client").setLevel(logging.CRITICAL)  # It may call a drop an internal error.


def new_message(text: str) -> Frame:
    return {"type": "message", "id": str(uuid4()), "text": text}


class Chat:
    def __init__(self, shop: Caller, customer: str) -> None:
        self.frames: list[Frame] = []
        """All that came, with no repeat left out. `via` is added, and names the web process."""
        opened = shop.send("POST", "/api/v1/conversations", json={"customer": {"external_id": customer}})
        self._shop, self.id = shop, opened.raise_for_status().json()["id"]
        self._url: str = opened.json()["socket_url"]
        self._socket: ClientConnection | None = None

    def say(self, message: Frame) -> Frame:
        """Return its echo, which acknowledges it."""
        return self.until(
            "the message's echo", lambda frame: frame.get("id") == message["id"] and "seq" in frame, message
        )

    def send_once(self, frame: Frame) -> None:
        """Whether or not it arrives."""
        with suppress(OSError, WebSocketException):
            self._connected().send(json.dumps(frame))

    def until(self, what: str, is_it: Callable[[Frame], bool], sending: Frame | None = None) -> Frame:
        """The first such frame, be it one that has already come."""
        for _ in tries(what, pause=0):
            if found := next(filter(is_it, self.frames), None):
                break
            try:
                self._exchange(is_it, sending)
            except (OSError, WebSocketException):
                self.leave()
                time.sleep(0.5)
        return found

    def catch_up(self) -> None:
        """Come back for whatever was said meanwhile. A replay ends with a status."""
        self.leave()  # An open socket may hold an earlier status, unread.
        self._url = self._shop.send("POST", f"/api/v1/conversations/{self.id}/socket").json()["socket_url"]
        self.frames = [frame for frame in self.frames if frame["type"] != "status"]
        self.until("the replay", lambda frame: frame["type"] == "status")
        self.leave()

    def drop(self) -> None:
        """With no goodbye, as when a phone loses its network."""
        if self._socket:
            with suppress(OSError):
                self._socket.socket.shutdown(socket.SHUT_RDWR)
        self.leave()

    def leave(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def _connected(self) -> ClientConnection:
        if self._socket is None:
            cursor = max((frame.get("seq", 0) for frame in self.frames), default=0)
            self._web = self._shop.any_url()
            url = urlsplit(self._url)._replace(netloc=urlsplit(self._web).netloc).geturl()
            self._socket = connect(f"{url}&after={cursor}", proxy=None, max_queue=None, close_timeout=1)
        return self._socket

    def _exchange(self, is_it: Callable[[Frame], bool], sending: Frame | None) -> None:
        connection = self._connected()
        if sending:
            connection.send(json.dumps(sending))
        with suppress(TimeoutError):
            while True:
                self.frames.append(frame := json.loads(connection.recv(RESEND_SECONDS)) | {"via": self._web})
                if is_it(frame):
                    return
