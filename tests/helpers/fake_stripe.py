"""The part of Stripe's API that refunds need, on loopback. See fake_gateway.py for how to use it."""

import hmac
import json
import time
from dataclasses import replace
from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit
from uuid import UUID, uuid4

from .fake_gateway import Call, FakeGateway, Fault, Refund, Reply

KEY_PARAM = "metadata[switchboard_key]"
PARAMS = {
    "pay": {"amount", "charge", "payment_intent", "reason", KEY_PARAM},
    "find": {"charge", "payment_intent", "limit", "starting_after"},
    "list": {"created[gte]", "limit", "starting_after"},
    "payment": set(),
}
# Apart from the gateway's own table, so that a mistake there shows.
PLACES = {"JPY": 0, "KRW": 0, "MGA": 0, "VND": 0, "CLP": 0, "KWD": 3, "BHD": 3}


def error(status, message, type="invalid_request_error", **details):
    return Reply(status, {"error": {"type": type, "message": message, **details}})


def _missing(kind, name):
    return error(404, f"No such {kind}: '{name}'", code="resource_missing", param="id")


def _units(value, currency):
    return int(value.scaleb(PLACES.get(currency, 2)))


class FakeStripe(FakeGateway):
    """A payment `pi_X` also has the charge `ch_X`. `set_state` takes Stripe's own statuses too."""

    secret_key, webhook_secret = "sk_test_loopback", "whsec_loopback"

    @property
    def environment(self):
        return {
            "REFUND_GATEWAY": "stripe",
            "STRIPE_SECRET_KEY": self.secret_key,
            "STRIPE_WEBHOOK_SECRET": self.webhook_secret,
            "STRIPE_API_BASE": self.url,
        }

    def gateway(self, timeout=5, secret=None, url=None):
        from support.refunds.gateways.stripe import StripeGateway  # Here, as it needs Django's settings.

        return StripeGateway(secret or self.secret_key, self.webhook_secret, url or self.url, timeout)

    def webhook(self, refund, age=0):
        event = {
            "id": f"evt_{uuid4().hex[:24]}",
            "object": "event",
            "created": int(time.time()),
            "livemode": False,
            "type": "refund.failed" if refund.state == "failed" else "refund.updated",
            "data": {"object": self.describe(refund)},
        }
        return self.sign(json.dumps(event, indent=2).encode(), age)

    def sign(self, body, age=0):
        sent = int(time.time() - age)
        digest = hmac.new(self.webhook_secret.encode(), b"%d.%s" % (sent, body), "sha256").hexdigest()
        return {"Stripe-Signature": f"t={sent},v1={digest}"}, body

    def describe(self, refund):
        ref = self._payment(refund.payment_ref).ref
        return {
            "id": refund.id,
            "object": "refund",
            "amount": _units(refund.value, refund.currency),
            "currency": refund.currency.lower(),
            "status": "succeeded" if refund.state == "paid" else refund.state,
            "created": int(refund.created),
            "charge": ref.replace("pi_", "ch_", 1),
            "payment_intent": ref if ref.startswith("pi_") else None,
            "metadata": {"switchboard_key": str(refund.key)} if refund.key else {},
            "balance_transaction": None,
            "destination_details": {"type": "card", "card": {"type": "refund"}},
            "reason": None,
        } | ({"failure_reason": "expired_or_canceled_card"} if refund.state == "failed" else {})

    def _read(self, method, path, headers, body):
        sent_key = headers.get("Authorization", "").removeprefix("Bearer ")
        if sent_key != self.secret_key:
            return error(401, f"Invalid API Key provided: {sent_key}")
        url = urlsplit(path)
        is_form = headers.get("Content-Type") == "application/x-www-form-urlencoded"
        params = dict(parse_qsl(body.decode() if is_form else url.query))
        match method, url.path.split("/")[1:]:
            case "POST", ["v1", "refunds"]:
                action, target = "pay", {}
            case "GET", ["v1", "refunds"]:
                action, target = "find" if params.keys() & {"charge", "payment_intent"} else "list", {}
            case "GET", ["v1", "refunds", name]:
                action, target = "find", {"refund": name}
            case "GET", ["v1", "charges" | "payment_intents" as kind, name]:
                action, target = "payment", {kind.removesuffix("s"): name}
            case _:
                return error(404, f"Unrecognized request URL ({method}: {url.path}).")
        if unknown := params.keys() - PARAMS[action]:
            return error(400, f"Received unknown parameter: {min(unknown)}", code="parameter_unknown")
        return Call(action, params | target, headers, body, headers.get("Idempotency-Key"))

    def _failure(self, status):
        if status == 409:
            return error(409, "Another request is using this key.", code="idempotency_key_in_use")
        if status == 429:
            return error(429, "Too many requests.", code="rate_limit")
        return error(status, "Something went wrong.", type="api_error")

    def _act(self, call, fault):
        if call.key not in self._saved:
            reply = super()._act(call, fault)
            if call.key:
                self._saved[call.key] = call.params, reply
            return reply
        params, reply = self._saved[call.key]
        if params != call.params:
            return error(400, "This key was first used with other parameters.", type="idempotency_error")
        return replace(reply, headers={"Idempotent-Replayed": "true"})

    def _payment(self, ref):
        return self._payments.get(ref) or self._payments.get(ref.replace("ch_", "pi_", 1))

    def _named(self, params):
        kind = "payment_intent" if "payment_intent" in params else "charge"
        ref = params.get(kind, "")
        return kind, ref, self._payment(ref) if ref.startswith("pi_") == (kind == "payment_intent") else None

    def _pay(self, call, fault):
        kind, ref, payment = self._named(call.params)
        if not payment:
            return _missing(kind, ref)
        left = _units(payment.left, payment.currency)
        amount = int(call.params.get("amount", left))
        if fault is Fault.DECLINE:
            return error(400, "The charge has been charged back.", code="charge_disputed")
        if not left:
            return error(400, "The charge has already been refunded.", code="charge_already_refunded")
        if not 0 < amount <= left:
            return error(400, "Refund amount is greater than unrefunded amount on charge", param="amount")
        key = UUID(call.params[KEY_PARAM]) if KEY_PARAM in call.params else None
        value = Decimal(amount).scaleb(-PLACES.get(payment.currency, 2))
        state = "pending" if fault is Fault.PENDING else "paid"
        return Reply(200, self.describe(self._book(Refund(payment.ref, value, payment.currency, key, state))))

    def _look_up(self, call):
        if name := call.params.get("refund"):
            refund = self._refunds.get(name)
            return Reply(200, self.describe(refund)) if refund else _missing("refund", name)
        if call.action == "list":
            since = int(call.params.get("created[gte]", 0))
            return self._page([refund for refund in self.refunds if refund.created >= since], call.params)
        kind, ref, payment = self._named(call.params)
        if call.action == "find":
            # The docs do not say what an unknown payment gets. An empty list is the more dangerous answer.
            return self._page(payment.refunds if payment else [], call.params)
        if not payment:
            return _missing(kind, ref)
        money = {"amount": _units(payment.value, payment.currency), "currency": payment.currency.lower()}
        return Reply(200, {"id": ref, "object": kind, "status": "succeeded", "livemode": False, **money})

    def _page(self, refunds, params):
        limit = int(params.get("limit", 10))
        if not 1 <= limit <= 100:
            return error(400, "The limit must be from 1 to 100.", param="limit")
        limit, rest = min(limit, self.page_size), sorted(refunds, key=lambda refund: refund.created)[::-1]
        if after := params.get("starting_after"):
            rest = rest[rest.index(self._refunds[after]) + 1 :]
        data = [self.describe(refund) for refund in rest[:limit]]
        page = {"object": "list", "url": "/v1/refunds", "data": data, "has_more": len(rest) > limit}
        return Reply(200, page)
