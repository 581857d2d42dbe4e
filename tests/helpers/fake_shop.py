"""A shop's back end, as docs/gateways.md describes it, on loopback. See fake_gateway.py for how to use it."""

import json
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from uuid import UUID, uuid4

from standardwebhooks import Webhook, WebhookVerificationError

from .fake_gateway import Call, FakeGateway, Fault, Refund, Reply


class FakeShop(FakeGateway):
    """It declines what its payments do not cover, and books that as failed. A blank reference is paid."""

    path = "/refunds"
    secret = "whsec_" + b64encode(b"only the loopback shop uses this").decode()

    @property
    def environment(self):
        return {"REFUND_GATEWAY": "shop", "SHOP_REFUND_URL": self.url, "SHOP_REFUND_SECRET": self.secret}

    def gateway(self, timeout=5, secret=None, url=None):
        from support.refunds.gateways.shop import ShopGateway  # Here, as it needs Django's settings.

        return ShopGateway(url or self.url, secret or self.secret, timeout)

    def webhook(self, refund, age=0):
        callback = {"type": "refund.changed", "key": refund.key and str(refund.key)}
        return self.sign(json.dumps(callback).encode(), age)

    def sign(self, body, age=0):
        name, sent = f"msg_{uuid4().hex}", datetime.now(UTC) - timedelta(seconds=age)
        return {
            "Webhook-Id": name,
            "Webhook-Timestamp": str(int(sent.timestamp())),
            "Webhook-Signature": Webhook(self.secret).sign(name, sent, body),
        }, body

    def describe(self, refund):
        return {
            "id": refund.id,
            "key": refund.key and str(refund.key),
            "state": refund.state,
            "amount": str(refund.value),
            "currency": refund.currency,
            "payment_ref": refund.payment_ref,
        } | ({"problem": "The payment cannot be refunded."} if refund.state == "failed" else {})

    def _read(self, method, path, headers, body):
        if (method, path) != ("POST", self.path):
            return self._failure(404)
        try:
            question = Webhook(self.secret).verify(body, dict(headers))
        except WebhookVerificationError:
            return self._failure(401)
        action = question["type"].removeprefix("refund.")
        if action not in ("pay", "find", "list"):
            return self._failure(400)
        return Call(action, question, headers, body, question["key"] if action == "pay" else None)

    def _failure(self, status):
        return Reply(status, {"error": status})

    def _pay(self, call, fault):
        if call.key not in self._saved:
            ref, currency = call.params["payment_ref"], call.params["currency"]
            value, payment = Decimal(call.params["amount"]), self._payments.get(ref)
            is_covered = not ref or (payment and payment.currency == currency and value <= payment.left)
            state = {Fault.DECLINE: "failed", Fault.PENDING: "pending"}.get(fault, "paid")
            refund = Refund(ref, value, currency, UUID(call.key), state if is_covered else "failed")
            self._saved[call.key] = self._book(refund)
        return Reply(200, {"refund": self.describe(self._saved[call.key])})

    def _look_up(self, call):
        if call.action == "find":
            refunds = self.refunds_for(UUID(call.params["key"]))
            best = min(refunds, key=lambda refund: refund.state == "failed", default=None)
            return Reply(200, {"refund": best and self.describe(best)})
        since = datetime.fromisoformat(call.params["since"]).timestamp()
        refunds = [refund for refund in self.refunds if refund.created >= since]
        start = int(call.params["cursor"] or 0)
        end = start + self.page_size
        page = [self.describe(refund) for refund in refunds[start:end]]
        return Reply(200, {"refunds": page, "next": str(end) if end < len(refunds) else None})
