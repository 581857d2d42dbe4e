"""A shop's back end on loopback. It records each request as it came, and answers from a script."""

import json
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Says:
    body: object = field(default_factory=dict)
    status: int = 200
    """Zero hangs up without a word."""
    headers: dict = field(default_factory=dict)
    drip_seconds: float = 0


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        request = Received(self.command, self.requestline.split()[1], self.headers, body)
        self.server.shop.received.append(request)
        says = self.server.shop.answer(request)
        data = says.body if isinstance(says.body, bytes) else json.dumps(says.body).encode()
        if not says.status:
            return
        with suppress(ConnectionError):
            self.send_response(says.status)
            for name, value in {"Content-Length": len(data), **says.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [bytes([byte]) for byte in data] if says.drip_seconds else [data]:
                self.wfile.write(piece)
                time.sleep(says.drip_seconds)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *args):
        pass


class BackEnd:
    def __init__(self):
        self.received, self._script = [], deque()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.shop = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def will(self, *answers):
        self._script.extend(answers)

    def answer(self, request):
        return self._script.popleft() if self._script else Says({"ok": True})

    def stop(self):
        self._server.shutdown()
        self._server.server_close()
