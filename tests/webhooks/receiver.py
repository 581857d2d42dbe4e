"""A shop's webhook receiver on loopback, and the admin's way of pointing an endpoint at it."""

import json
import re
import threading
from collections import deque

from standardwebhooks import Webhook

from support.webhooks.models import Endpoint
from support.webhooks.sweeping import wake_due_webhooks
from tests.helpers.back_end import BackEnd, Says
from tests.helpers.desk import settle

ENDPOINTS = "/admin/webhooks/endpoint/"


class Receiver(BackEnd):
    def __init__(self):
        super().__init__()
        self.requests, self.answers, self.status = [], deque(), 200
        self.may_answer = threading.Event()
        self.may_answer.set()
        self.url += "/hooks/T0/B0/s3cr3t"

    def answer(self, request):
        self.requests.append((dict(request.headers), request.body))
        self.may_answer.wait(20)
        status, headers = self.answers.popleft() if self.answers else (self.status, {})
        return Says(request.body, status, headers)  # As a careless receiver's error page would quote it.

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
        super().stop()


def shown_secret(response):
    return next(iter(re.findall(r'id="secret">(.+?)<', response.text)), None)


def deliver():
    settle()
    wake_due_webhooks()
    settle()
