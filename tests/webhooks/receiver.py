"""A shop's webhook receiver on loopback, and the admin's way of pointing an endpoint at it."""

import json
import re
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

from support.webhooks.models import Endpoint
from support.webhooks.sweeping import wake_due_webhooks
from tests.helpers.desk import settle

ENDPOINTS = "/admin/webhooks/endpoint/"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        body = self.rfile.read(int(self.headers["Content-Length"]))
        receiver.requests.append((dict(self.headers), body))
        receiver.may_answer.wait(20)
        status, headers = receiver.answers.popleft() if receiver.answers else (receiver.status, {})
        with suppress(OSError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)  # As a careless receiver's error page would.

    def log_message(self, *args):
        pass


class Receiver:
    def __init__(self):
        self.requests, self.answers, self.status = [], deque(), 200
        self.may_answer = threading.Event()
        self.may_answer.set()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.receiver = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/hooks/T0/B0/s3cr3t"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def subscribe(self, admin, *events, **form):
        name = f"To {self._server.server_port}"
        form = {"name": name, "format": "standard", "language": "en", "address": self.url} | form
        self.secret = shown_secret(admin.post(f"{ENDPOINTS}add/", form | {"events": events}))
        self.endpoint = Endpoint.objects.get(name=name)
        self.page = f"{ENDPOINTS}{self.endpoint.pk}/"
        return self

    def verified(self, secret=None):
        """All that has come since the last look, checked as a shop would check it."""
        requests, self.requests = self.requests, []
        return [Webhook(secret or self.secret).verify(body, headers) for headers, body in requests]

    def notices(self):
        return [json.loads(body)["text"] for _, body in self.requests]

    def stop(self):
        self.may_answer.set()
        self._server.shutdown()
        self._server.server_close()


def shown_secret(response):
    return next(iter(re.findall(r'id="secret">(.+?)<', response.text)), None)


def deliver():
    settle()
    wake_due_webhooks()
    settle()
