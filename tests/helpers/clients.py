"""A customer's socket and a program's API calls, over real connections."""

import json
from contextlib import ExitStack
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener
from uuid import uuid4

from websockets.sync.client import connect

_opener = build_opener(ProxyHandler({}))


def fetch(url, *, data=None, headers=None, method=None):
    """Return the status and the body."""
    try:
        with _opener.open(Request(url, data, headers or {}, method=method), timeout=20) as response:
            return response.status, response.read().decode(errors="replace")
    except HTTPError as error:
        return error.code, error.read().decode()


class Api:
    def __init__(self, url, key):
        self.url, self.key = f"{url}/api/v1", key

    def request(self, method, path, body=None):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        url = path if path.startswith("http") else self.url + path
        status, text = fetch(url, data=data, headers=headers, method=method)
        return status, json.loads(text)

    def get(self, path):
        return self.request("GET", path)

    def post(self, path, body=None):
        return self.request("POST", path, body)

    def open_chat(self, external_id):
        status, body = self.post("/conversations", {"customer": {"external_id": external_id}})
        assert status == 201, body
        return Chat(body["socket_url"], body["id"])


class Chat:
    def __init__(self, url, conversation_id=None):
        self.url, self.id, self.frames = url, conversation_id, []
        self._stack = ExitStack()
        self.socket = self._stack.enter_context(connect(url, proxy=None, max_queue=None))

    def send(self, text, client_id=None):
        self.socket.send(json.dumps({"type": "message", "id": str(client_id or uuid4()), "text": text}))

    def until(self, kind, *, timeout=10, containing="", **fields):
        """Read up to the next such frame, and return it."""
        while True:
            try:
                frame = json.loads(self.socket.recv(timeout))
            except TimeoutError:
                raise AssertionError(f"No {kind} {fields} {containing} after {self.frames}") from None
            self.frames.append(frame)
            if (
                frame["type"] == kind
                and fields.items() <= frame.items()
                and containing in frame.get("text", "")
            ):
                return frame

    def post(self, text):
        """Send a message and wait until it is stored."""
        self.send(text)
        return self.until("message", role="customer")

    def ask(self, text):
        """Send a message, wait for the turn to end, and return what agents said in it."""
        before = len(self.said_by("agent"))
        self.send(text)
        self.until("turn.finished")
        return self.said_by("agent")[before:]

    def said_by(self, role):
        return [frame["text"] for frame in self.frames if frame.get("role") == role]

    @property
    def types(self):
        return [frame["type"] for frame in self.frames]

    def close(self):
        self._stack.close()
