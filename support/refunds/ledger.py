"""Every move of a refund: one conditional update, its audit row, and what the customer is told."""

from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext, gettext_noop

from agents_app.runtime.values import Entry, Kind
from support.accounts.actions import audit
from support.conversations.log import append_events
from support.conversations.models import Conversation
from support.conversations.text import speaking
from support.core.errors import Conflict
from support.core.money import display_amount, plain_amount

from .models import Refund, Status

_COMES_FROM = {
    Status.APPROVED: Status.FLAGGED,
    Status.REJECTED: Status.FLAGGED,
    Status.PAYING: Status.APPROVED,
    Status.PAID: Status.PAYING,
    Status.FAILED: Status.PAYING,
}
_WORDING: dict[str, str] = {
    Status.FLAGGED: gettext_noop("Your refund of %(amount)s for order %(order)s is waiting for approval."),
    Status.APPROVED: gettext_noop("Your refund of %(amount)s for order %(order)s is approved."),
    Status.REJECTED: gettext_noop("Your refund of %(amount)s for order %(order)s was not approved."),
    Status.PAID: gettext_noop("Your refund of %(amount)s for order %(order)s has been paid."),
    Status.FAILED: gettext_noop("Your refund of %(amount)s for order %(order)s could not be paid."),
}
_PARTLY_APPROVED = gettext_noop(
    "Your refund for order %(order)s is approved in part: %(amount)s of %(asked)s."
)


def move(refund: Refund, status: Status, *, actor: User | None = None, **changes: Any) -> None:
    changes["status"] = status
    if not Refund.objects.filter(pk=refund.pk, status=_COMES_FROM[status]).update(**changes):
        refund.refresh_from_db()
        raise Conflict(f"This refund is already {refund.status}.")
    for name, value in changes.items():
        setattr(refund, name, value)
    audit_status(refund, actor)


def audit_status(refund: Refund, actor: User | None) -> None:
    amount = f"{plain_amount(refund.amount, refund.currency)} {refund.currency}"
    audit(f"refund.{refund.status}", refund, actor=actor, order=refund.order.number, amount=amount)


def announce(
    conversation: Conversation, refund: Refund, *also: Entry, author: str = "", asked: int = 0
) -> None:
    """Tell the customer where the refund stands, in the ledger's words and not a model's."""
    show = partial(display_amount, currency=refund.currency, language=conversation.language)
    with speaking(conversation.language):
        wording = gettext(_PARTLY_APPROVED if asked > refund.amount else _WORDING[refund.status])
    text = wording % {"amount": show(refund.amount), "asked": show(asked), "order": refund.order.number}
    data = {"refund": str(refund.pk), "status": refund.status}
    append_events(conversation, [Entry(Kind.REFUND, text, author, data), *also])
