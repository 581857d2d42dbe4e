"""What a remote gateway's receipt must pass before the ledger sees it."""

from dataclasses import replace

from django.utils.translation import gettext_noop

from support.core.money import display_amount

from .base import Declined, NoAnswer, Payout, Receipt

MAX_PROBLEM_LENGTH = 200


def matching(receipt: Receipt, payout: Payout) -> Receipt:
    # Staff can delete a key at the gateway. The reference still tells whose refund it is.
    if receipt.key is None and receipt.reference == payout.reference:
        receipt = replace(receipt, key=payout.key)
    if receipt.key != payout.key:
        raise NoAnswer(
            gettext_noop("The gateway answered about another refund, %(reference)s. Check both there.")
            % {"reference": receipt.reference}
        )
    if (receipt.amount, receipt.currency) != (payout.amount, payout.currency):
        raise NoAnswer(
            gettext_noop(
                "The gateway has %(amount)s for %(reference)s, not %(expected)s. Check the refund there."
            )
            % {
                "amount": display_amount(receipt.amount, receipt.currency),
                "reference": receipt.reference,
                "expected": display_amount(payout.amount, payout.currency),
            }
        )
    return receipt


def unless_declined(receipt: Receipt) -> Receipt:
    if receipt.state == "failed":
        raise Declined(receipt.problem)
    return receipt


def for_staff(text: str, secret: str) -> str:
    """A gateway's own words, as one short line that any database can store."""
    text = "".join(letter if letter.isprintable() else " " for letter in text.replace(secret, "[secret]"))
    return " ".join(text.split())[:MAX_PROBLEM_LENGTH]
