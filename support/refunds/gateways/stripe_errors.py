"""Which of Stripe's errors are a definite refusal, and what staff are told of the others."""

from collections.abc import Iterator
from contextlib import contextmanager

import stripe
from django.utils.translation import gettext_noop

from .base import NoAnswer

REFUSAL_CODES = {
    None,  # Some refusals, such as of more than is left, may come with only a message.
    "amount_too_large",
    "amount_too_small",
    "balance_insufficient",
    "charge_already_refunded",
    "charge_disputed",
    "charge_expired_for_capture",
    "charge_not_refundable",
    "insufficient_funds",
    "invalid_charge_amount",
    "payment_intent_unexpected_state",
    "refund_disputed_payment",
}
UNKNOWN_PAYMENT = gettext_noop(
    "Stripe does not know this payment or refund. "
    "Check the order's payment reference, and that STRIPE_SECRET_KEY is for the right account"
    " and mode."
)
UNREADABLE = gettext_noop(
    "Stripe's answer could not be read. Check STRIPE_API_BASE and any proxy on the way."
)


def is_refusal(error: stripe.StripeError) -> bool:
    """Only for an error from creating a refund."""
    kind = getattr(error.error, "type", None)
    if isinstance(error, stripe.CardError) and kind == "card_error":
        return True
    return (
        isinstance(error, stripe.InvalidRequestError | stripe.CardError)
        and error.http_status != 404
        and kind == "invalid_request_error"
        and error.code in REFUSAL_CODES
    )


@contextmanager
def errors_as_no_answer() -> Iterator[None]:
    """The cause is dropped, as Stripe's messages quote parts of the key."""
    try:
        yield
    except stripe.StripeError as error:
        raise NoAnswer(_advice(error)) from None
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        # The library trusts an answer's shape, and fails in these ways on another.
        raise NoAnswer(UNREADABLE) from None


def _advice(error: stripe.StripeError) -> str:
    status = error.http_status or 0
    if isinstance(error, stripe.AuthenticationError):
        return gettext_noop("Stripe does not accept the API key. Check STRIPE_SECRET_KEY.")
    if isinstance(error, stripe.PermissionError):
        return gettext_noop("STRIPE_SECRET_KEY lacks a permission. Let it write refunds and read payments.")
    if isinstance(error, stripe.RateLimitError):
        return gettext_noop("Stripe is limiting requests. Wait for the next attempt.")
    if isinstance(error, stripe.IdempotencyError):
        return gettext_noop(
            "Stripe has seen this refund with other details. Check the payment in Stripe's Dashboard."
        )
    if status == 409:
        return gettext_noop("Stripe is still working on an earlier attempt. Wait for the next one.")
    if status >= 500:
        return gettext_noop(
            "Stripe had an error (HTTP %(status)s). If this lasts, check the payment in its Dashboard."
        ) % {"status": status}
    if error.code == "resource_missing":
        return UNKNOWN_PAYMENT
    return gettext_noop(
        "Stripe answered HTTP %(status)s. Check STRIPE_API_BASE, and the logs in Stripe's Dashboard."
    ) % {"status": status}
