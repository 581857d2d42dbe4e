"""Refunds through the shop's own back end. Every question is in the body, which the signature covers."""

import json
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import TypeVar
from uuid import UUID, uuid4

from django.utils.translation import gettext_noop
from pydantic import BaseModel, ValidationError
from standardwebhooks import Webhook, WebhookVerificationError

from support.core.money import plain_amount

from .base import BadWebhook, NoAnswer, Payout, Receipt
from .receipts import for_staff, matching, unless_declined
from .shop_messages import Callback, Found, Page, Paid, Refund
from .transport import Faults, Transport

Message = TypeVar("Message", bound=BaseModel)

_FAULTS = Faults(
    slow=gettext_noop(
        "The shop did not answer in time. If this lasts, check its status or raise GATEWAY_TIMEOUT."
    ),
    unreachable=gettext_noop(
        "The shop could not be reached, or hung up (%(error)s). "
        "If this lasts, check the gateway's settings and the network."
    ),
    too_large=gettext_noop("The shop sent more than 1 MB. Check the gateway's address."),
)


class ShopGateway:
    def __init__(self, url: str, secret: str, timeout: float) -> None:
        self._url, self._secret, self._signer = url, secret.removeprefix("whsec_"), Webhook(secret)
        self._transport = Transport(_FAULTS, timeout)

    def accepts(self, payment_ref: str) -> bool:
        return True

    def pay(self, payout: Payout) -> Receipt:
        answer = self._ask(
            Paid,
            type="refund.pay",
            key=str(payout.key),
            order_id=payout.order_id,
            payment_ref=payout.payment_ref,
            amount=plain_amount(payout.amount, payout.currency),
            currency=payout.currency,
        )
        return unless_declined(matching(self._receipt(answer.refund), payout))

    def find(self, payout: Payout) -> Receipt | None:
        if refund := self._ask(Found, type="refund.find", key=str(payout.key)).refund:
            return matching(self._receipt(refund), payout)
        if payout.reference:
            raise NoAnswer(
                gettext_noop(
                    "The shop no longer knows its refund %(reference)s. "
                    "Check SHOP_REFUND_URL and the shop's records."
                )
                % {"reference": payout.reference}
            )
        return None

    def receipts_since(self, start: datetime) -> Iterator[Receipt]:
        since = start.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        cursor, cursors = None, set()
        while True:
            page = self._ask(Page, type="refund.list", since=since, cursor=cursor)
            yield from map(self._receipt, page.refunds)
            if (cursor := page.next) is None:
                return
            if cursor in cursors:
                raise NoAnswer(
                    gettext_noop("The shop's list of refunds repeats a page. Tell the shop's developer.")
                )
            cursors.add(cursor)

    def key_in_webhook(self, headers: Mapping[str, str], body: bytes) -> UUID | None:
        try:
            self._signer.verify(body, dict(headers), json_parse=False)
            return Callback.model_validate_json(body).key
        except WebhookVerificationError:
            raise BadWebhook("The signature is wrong or too old. Check SHOP_REFUND_SECRET.") from None
        except ValueError:
            raise BadWebhook("The body must have the type refund.changed and a key.") from None

    def _ask(self, expected: type[Message], **question: str | None) -> Message:
        body, message_id, now = json.dumps(question), f"msg_{uuid4().hex}", datetime.now(UTC)
        headers = {
            "Content-Type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(message_id, now, body),
        }
        answer = self._transport.send("POST", self._url, headers, body, self._transport.deadline())
        if answer.status != 200:
            raise NoAnswer(
                gettext_noop("The shop answered HTTP %(status)s. %(cause)s")
                % {"status": answer.status, "cause": _advice(answer.status)}
            )
        try:
            return expected.model_validate_json(answer.body)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"])) or "body"
            raise NoAnswer(
                gettext_noop(
                    "The shop's answer could not be read (%(where)s: %(fault)s). "
                    "Check SHOP_REFUND_URL, or tell the shop's developer."
                )
                % {"where": where, "fault": fault["msg"]}
            ) from None

    def _receipt(self, refund: Refund) -> Receipt:
        problem = for_staff(refund.problem or "", self._secret) or gettext_noop("The shop gave no reason.")
        return Receipt(
            state=refund.state,
            reference=refund.id,
            amount=refund.minor,
            currency=refund.currency,
            key=refund.key,
            payment_refs=(refund.payment_ref,) if refund.payment_ref else (),
            problem=problem if refund.state == "failed" else "",
        )


def _advice(status: int) -> str:
    if status in (401, 403):
        return gettext_noop(
            "Check that both sides have the same SHOP_REFUND_SECRET, and that their clocks agree."
        )
    if status in (409, 429) or status >= 500:
        return gettext_noop("If this lasts, check the shop's logs.")
    return gettext_noop("Check SHOP_REFUND_URL. Redirects are not followed.")
