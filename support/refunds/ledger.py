"""Every move of a refund: one conditional update, its audit row, and what the customer is told."""

from functools import partial
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from agents_app.runtime.values import Entry, Escalation, Kind
from support.accounts.actions import audit, display_name
from support.conversations.log import append_events
from support.conversations.models import Conversation, Owner
from support.conversations.ownership import queue_for_a_person, stop_turn
from support.conversations.text import masked, speaking
from support.core.background import wake
from support.core.errors import Conflict
from support.core.money import display_amount, plain_amount

from .models import Refund, Status

_COMES_FROM = {
    Status.FLAGGED: [Status.APPROVED],  # By a pause, before it is sent.
    Status.APPROVED: [Status.FLAGGED],
    Status.REJECTED: [Status.FLAGGED],
    Status.EXPIRED: [Status.FLAGGED],
    Status.WITHDRAWN: [Status.FLAGGED],
    Status.PAYING: [Status.APPROVED],
    Status.PAID: [Status.PAYING],
    Status.FAILED: [Status.PAYING, Status.PAID],  # A gateway may report it days later.
}
_OTHER_ACTORS: dict[str, str] = {Status.APPROVED: "the policy", Status.WITHDRAWN: "the customer"}
_WORDING: dict[str, str] = {
    Status.FLAGGED: gettext_noop("Your refund of %(amount)s for order %(order)s is waiting for approval."),
    Status.APPROVED: gettext_noop("Your refund of %(amount)s for order %(order)s is approved."),
    Status.REJECTED: gettext_noop("Your refund of %(amount)s for order %(order)s was not approved."),
    Status.PAID: gettext_noop("Your refund of %(amount)s for order %(order)s has been paid."),
    Status.FAILED: gettext_noop("Your refund of %(amount)s for order %(order)s could not be paid."),
    Status.EXPIRED: gettext_noop(
        "Sorry, we did not get to your refund of %(amount)s for order %(order)s in time, and the request "
        "has expired. Please ask again."
    ),
    Status.WITHDRAWN: gettext_noop("Your request for %(amount)s on order %(order)s is withdrawn."),
}
_CAME_BACK = gettext_noop("We sent your refund of %(amount)s for order %(order)s, but it did not go through.")
_PARTLY_APPROVED = gettext_noop(
    "Your refund for order %(order)s is approved in part: %(amount)s of %(asked)s."
)


def move(refund: Refund, status: Status, *, actor: User | None = None, **changes: Any) -> None:
    changes |= {"status": status, "moved_at": timezone.now()}
    if not Refund.objects.filter(pk=refund.pk, status__in=_COMES_FROM[status]).update(**changes):
        refund.refresh_from_db()
        raise already_moved(refund)
    for name, value in changes.items():
        setattr(refund, name, value)
    audit_status(refund, actor)


def already_moved(refund: Refund) -> Conflict:
    status = refund.get_status_display().lower()
    return Conflict(gettext("This refund is already %(status)s.") % {"status": status})


def fail(conversation: Conversation, refund: Refund, why: str, *, by: User | None = None) -> None:
    """The money has definitely not gone out. The customer is told, and gets a person."""
    wording = _CAME_BACK if refund.status == Status.PAID else ""
    move(
        refund, Status.FAILED, actor=by, problem=masked(conversation, why), needs_follow_up=True, due_at=None
    )
    escalations = []
    if conversation.owner == Owner.AGENT:
        escalations = stop_turn(conversation)
        reason = gettext_noop("The refund on %(order)s could not be paid. %(cause)s") % {
            "order": refund.order,
            "cause": refund.problem,
        }
        escalations.append(queue_for_a_person(conversation, Escalation(reason), author=""))
    announce(conversation, refund, *escalations, by=by, wording=wording)


def unleased() -> Q:
    return Q(lease_until=None) | Q(lease_until__lte=timezone.now())


def wake_payout(refund_id: UUID) -> None:
    wake("support.refunds.tasks.pay", refund_id)


def audit_status(refund: Refund, actor: User | None) -> None:
    amount = f"{plain_amount(refund.amount, refund.currency)} {refund.currency}"
    by = {"by": _OTHER_ACTORS[refund.status]} if actor is None and refund.status in _OTHER_ACTORS else {}
    audit(f"refund.{refund.status}", refund, actor=actor, order=refund.order.number, amount=amount, **by)


def announce(
    conversation: Conversation,
    refund: Refund,
    *also: Entry,
    by: User | None = None,
    asked: int = 0,
    wording: str = "",
) -> None:
    """Tell the customer where the refund stands, in the ledger's words and not a model's."""
    show = partial(display_amount, currency=refund.currency, language=conversation.language)
    with speaking(conversation.language):
        wording = gettext(wording or (_PARTLY_APPROVED if asked > refund.amount else _WORDING[refund.status]))
    text = wording % {"amount": show(refund.amount), "asked": show(asked), "order": refund.order.number}
    data = {"refund": str(refund.pk), "status": refund.status}
    data |= {"order": refund.order.number, "amount": show(refund.amount)}
    append_events(conversation, [Entry(Kind.REFUND, text, display_name(by) if by else "", data), *also])
