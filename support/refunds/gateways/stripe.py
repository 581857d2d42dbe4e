"""Refunds through Stripe."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any
from uuid import UUID

import stripe
from django.utils.translation import gettext_noop

from .base import BadWebhook, Declined, NoAnswer, Payout, Receipt
from .receipts import for_staff, matching, unless_declined
from .stripe_amounts import to_stripe
from .stripe_errors import UNKNOWN_PAYMENT, UNREADABLE, errors_as_no_answer, is_refusal
from .stripe_objects import KEY_FIELD, Event, Payment, Refund, RefundPage
from .transport import Faults, Transport

stripe.enable_telemetry = False  # The library has no switch for one client.

PAYMENT_REF = re.compile(r"(pi|ch|py)_\w+", re.ASCII)
PAGE_SIZE = 100
BEST_FIRST = ("paid", "pending", "failed")

_FAULTS = Faults(
    slow=gettext_noop(
        "Stripe did not answer in time. If this lasts, check its status or raise GATEWAY_TIMEOUT."
    ),
    unreachable=gettext_noop(
        "Stripe could not be reached, or hung up (%(error)s). "
        "If this lasts, check the gateway's settings and the network."
    ),
    too_large=gettext_noop("Stripe sent more than 1 MB. Check the gateway's address."),
)


class StripeGateway:
    def __init__(self, secret_key: str, webhook_secret: str, api_base: str, timeout: float) -> None:
        self._secret_key, self._webhook_secret = secret_key, webhook_secret
        self._api_base = api_base.rstrip("/") or stripe.DEFAULT_API_BASE
        self._transport = Transport(_FAULTS, timeout)

    def accepts(self, payment_ref: str) -> bool:
        return PAYMENT_REF.fullmatch(payment_ref) is not None

    def pay(self, payout: Payout) -> Receipt:
        client, key = self._client(), str(payout.key)
        with errors_as_no_answer():
            # A refund is made in its payment's currency, whatever the order says.
            currency = _currency_to_refund_in(client, payout.payment_ref)
            if currency != payout.currency:
                raise Declined(
                    gettext_noop(
                        "The payment at Stripe is in %(currency)s, not %(expected)s. "
                        "Correct the order's currency or payment reference."
                    )
                    % {"currency": currency, "expected": payout.currency}
                )
            details: Any = _naming(payout.payment_ref) | {
                "amount": to_stripe(payout.amount, currency),
                "metadata": {KEY_FIELD: key},  # Stripe forgets an idempotency key after a day.
            }
            try:
                refund = client.v1.refunds.create(details, {"idempotency_key": key})
            except stripe.StripeError as error:
                if not is_refusal(error):
                    raise
                refusal = gettext_noop("Stripe refused: %(cause)s") % {"cause": error.user_message}
                raise Declined(for_staff(refusal, self._secret_key)) from None
            return unless_declined(matching(_receipt(refund), payout))

    def find(self, payout: Payout) -> Receipt | None:
        client, found = self._client(), []
        with errors_as_no_answer():
            if payout.reference:
                known = matching(_receipt(client.v1.refunds.retrieve(payout.reference)), payout)
                if known.state != "failed":
                    return known
                found.append(known)
            refunds = self._list(_naming(payout.payment_ref), client)
            found += [receipt for receipt in refunds if receipt.key == payout.key]
            if not found:
                _payment(client, payout.payment_ref)  # An empty list from another account proves nothing.
                return None
            return matching(min(found, key=lambda receipt: BEST_FIRST.index(receipt.state)), payout)

    def receipts_since(self, start: datetime) -> Iterator[Receipt]:
        with errors_as_no_answer():
            yield from self._list({"created": {"gte": int(start.timestamp())}})

    def key_in_webhook(self, headers: Mapping[str, str], body: bytes) -> UUID | None:
        try:
            # This also refuses a blank secret, with which anyone could sign.
            stripe.WebhookSignature.verify_header(
                body, headers.get("Stripe-Signature"), self._webhook_secret, stripe.Webhook.DEFAULT_TOLERANCE
            )
            return Event.model_validate_json(body).key()
        except (stripe.SignatureVerificationError, TypeError):  # The latter for a header outside ASCII.
            raise BadWebhook("The signature is wrong or too old. Check STRIPE_WEBHOOK_SECRET.") from None
        except ValueError:
            raise BadWebhook("The body is not a Stripe event.") from None

    def _client(self) -> stripe.StripeClient:
        """All of one client's requests share one timeout."""
        return stripe.StripeClient(
            self._secret_key,
            base_addresses={"api": self._api_base},
            max_network_retries=0,
            http_client=_HttpClient(self._transport),
        )

    def _list(self, filters: dict[str, Any], client: stripe.StripeClient | None = None) -> Iterator[Receipt]:
        """Without a client, each page gets a whole timeout.

        The library's own paging would take an empty page for the end, even one that says there is more.
        """
        query: Any = filters | {"limit": PAGE_SIZE}
        cursors = set()
        while True:
            page = RefundPage.model_validate((client or self._client()).v1.refunds.list(query).to_dict())
            yield from (refund.receipt() for refund in page.data)
            if not page.has_more:
                return
            if not page.data or page.data[-1].id in cursors:
                raise NoAnswer(UNREADABLE)
            query["starting_after"] = page.data[-1].id
            cursors.add(page.data[-1].id)


class _HttpClient(stripe.HTTPClient):
    """The library's default client follows redirects, and has no limit on total time."""

    name = "httpx2"

    def __init__(self, transport: Transport) -> None:
        super().__init__()
        self._transport, self._deadline = transport, transport.deadline()

    def request(
        self, method: str, url: str, headers: Mapping[str, str] | None, post_data: Any = None, **_: Any
    ) -> tuple[str, int, Mapping[str, str]]:
        answer = self._transport.send(method, url, headers or {}, post_data or "", self._deadline)
        return answer.body.decode(errors="replace"), answer.status, answer.headers


def _naming(payment_ref: str) -> dict[str, Any]:
    return {"payment_intent" if payment_ref.startswith("pi_") else "charge": payment_ref}


def _payment(client: stripe.StripeClient, payment_ref: str) -> Payment:
    service = client.v1.charges if "charge" in _naming(payment_ref) else client.v1.payment_intents
    return Payment.model_validate(service.retrieve(payment_ref).to_dict())


def _currency_to_refund_in(client: stripe.StripeClient, payment_ref: str) -> str:
    try:
        return _payment(client, payment_ref).currency
    except stripe.InvalidRequestError as error:
        if error.code != "resource_missing":
            raise
        raise Declined(UNKNOWN_PAYMENT) from None  # Unlike in a look-up, nothing has been sent.


def _receipt(refund: stripe.Refund) -> Receipt:
    return Refund.model_validate(refund.to_dict()).receipt()
