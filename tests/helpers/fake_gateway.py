"""What FakeStripe and FakeShop share: the books, the faults and a loopback server.

The public members of FakeGateway are the surface of both. Amounts are in Switchboard's minor units, and
states are pending, paid or failed, whatever goes over the wire.
"""

import json
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import UUID, uuid4

from babel.numbers import get_currency_precision

from support.core.money import to_decimal


class Fault(Enum):
    HANG = auto()  # And never act.
    HANG_THEN_ACT = auto()  # Meanwhile the key is in flight, and gets 409.
    ACT_THEN_HANG = auto()
    ACT_THEN_DROP = auto()
    ACT_THEN_TRICKLE = auto()  # A byte at a time, so that no single read times out.
    ERROR_BEFORE = auto()  # 500. Stripe replays it until forget_keys().
    ERROR_AFTER = auto()  # Likewise.
    UNAVAILABLE = auto()  # 503, which is never saved.
    RATE_LIMIT = auto()
    IN_FLIGHT = auto()
    DECLINE = auto()  # This and the next mean nothing but to a new payout.
    PENDING = auto()


@dataclass
class Reply:
    """Scripted in place of a Fault, it is sent as it is and nothing is done."""

    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)


@dataclass
class Call:
    action: str
    """pay, find or list. Stripe also has payment, for reading one."""
    params: dict
    headers: object
    body: bytes
    key: str | None = None


@dataclass
class Payment:
    ref: str
    value: Decimal
    currency: str
    refunds: list = field(default_factory=list)

    @property
    def left(self):
        return self.value - sum(refund.value for refund in self.refunds if refund.state != "failed")


@dataclass(eq=False)
class Refund:
    payment_ref: str
    value: Decimal
    currency: str
    key: UUID | None
    state: str
    created: float = field(default_factory=time.time)
    id: str = field(default_factory=lambda: f"re_{uuid4().hex[:24]}")

    @property
    def amount(self):
        return int(self.value.scaleb(get_currency_precision(self.currency)))


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        fake, length = self.server.fake, int(self.headers.get("Content-Length", 0))
        with suppress(ConnectionError):
            body = self.rfile.read(length)
            if len(body) < length:  # The caller was killed midway.
                return
            reply, fault = fake._serve(self.command, self.path, self.headers, body)
            if reply:
                self._write(reply, trickle=fault is Fault.ACT_THEN_TRICKLE)

    do_GET = do_POST

    def _write(self, reply, trickle):
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(body), **reply.headers}
        lines = [f"HTTP/1.0 {reply.status} Fake", *(f"{name}: {value}" for name, value in headers.items())]
        data = "\r\n".join([*lines, "", ""]).encode() + body
        while trickle and data and not self.server.fake._released.wait(0.02):
            self.wfile.write(data[:1])
            data = data[1:]
        self.wfile.write(data)

    def log_message(self, *args):
        pass


class FakeGateway:
    """A subclass adds `environment`, `gateway(timeout=…)` and `webhook(refund, age=0)`."""

    path = ""

    def __init__(self):
        self.calls = []
        self.chaos = lambda action: None  # Gives the Fault, or None, for a call that has none scripted.
        self.hang_seconds = 30
        self.page_size = 100
        self._payments, self._refunds, self._by_key = {}, {}, defaultdict(list)
        self._saved, self._in_flight, self._script = {}, set(), defaultdict(deque)
        self._lock, self._released = threading.RLock(), threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}{self.path}"
        threading.Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()

    def add_payment(self, ref, amount, currency="USD"):
        with self._lock:
            self._payments[ref] = Payment(ref, to_decimal(amount, currency), currency)

    def add_refund(self, payment_ref, amount, key=None, state="paid", age=0):
        """Without a key, one that was made outside Switchboard, `age` seconds ago."""
        currency = self._payments[payment_ref].currency
        value = to_decimal(amount, currency)
        return self._book(Refund(payment_ref, value, currency, key, state, time.time() - age))

    @property
    def refunds(self):
        """The books, in the order of entry."""
        with self._lock:
            return list(self._refunds.values())

    def refunds_for(self, key):
        with self._lock:
            return list(self._by_key.get(key, ()))

    def set_state(self, refund, state):
        with self._lock:
            refund.state = state

    def will(self, *faults, on="pay"):
        """Queue a Fault, a Reply or None for each coming call with that action."""
        with self._lock:
            self._script[on].extend(faults)

    def forget_keys(self):
        """A payout that is sent again is then paid again, though look-ups still find the first."""
        with self._lock:
            self._saved.clear()

    def release(self):
        """End the hangs that have begun."""
        released, self._released = self._released, threading.Event()
        released.set()

    def stop(self):
        self._released.set()
        self._server.shutdown()
        self._server.server_close()

    def _book(self, refund):
        with self._lock:
            self._refunds[refund.id] = refund
            self._by_key[refund.key].append(refund)
            if payment := self._payments.get(refund.payment_ref):
                payment.refunds.append(refund)
        return refund

    def _serve(self, method, path, headers, body):
        call = self._read(method, path, headers, body)
        if isinstance(call, Reply):
            return call, None
        with self._lock:
            released, script = self._released, self._script[call.action]
            self.calls.append(call)
            fault = script.popleft() if script else self.chaos(call.action)
            if early := self._turn_away(call, fault):
                return early, None
            if call.key and fault is not Fault.HANG:
                self._in_flight.add(call.key)
        if fault in (Fault.HANG, Fault.HANG_THEN_ACT):
            released.wait(self.hang_seconds)
        if fault is Fault.HANG:
            return None, fault
        with self._lock:
            self._in_flight.discard(call.key)
            reply = self._act(call, fault)
        if fault is Fault.ACT_THEN_HANG:
            released.wait(self.hang_seconds)
        return None if fault is Fault.ACT_THEN_DROP else reply, fault

    def _turn_away(self, call, fault):
        if isinstance(fault, Reply):
            return fault
        if call.key in self._in_flight:
            fault = Fault.IN_FLIGHT
        status = {Fault.UNAVAILABLE: 503, Fault.RATE_LIMIT: 429, Fault.IN_FLIGHT: 409}.get(fault)
        return status and self._failure(status)

    def _act(self, call, fault):
        if fault is Fault.ERROR_BEFORE:
            return self._failure(500)
        reply = self._pay(call, fault) if call.action == "pay" else self._look_up(call)
        return self._failure(500) if fault is Fault.ERROR_AFTER else reply
