"""What staff do to payouts."""

from datetime import timedelta
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from support.accounts.actions import audit
from support.conversations.log import lock_conversation
from support.conversations.notices import notify_staff
from support.conversations.text import masked
from support.core.errors import Conflict, Refused

from .ledger import already_moved, announce, fail, move, unleased, wake_payout
from .models import MANUAL, SENT, Refund, RefundSettings, Status
from .restoring import release_hold

MAX_REFERENCE_CHARACTERS = 200
STUCK_AFTER = timedelta(minutes=10)


@transaction.atomic
def record_payout(refund: Refund, reference: str, *, by: User) -> None:
    """Finance has paid outside Switchboard."""
    conversation = lock_conversation(refund.conversation_id)
    _check_to_pay(refund)
    reference = masked(conversation, reference)
    if not 0 < len(reference) <= MAX_REFERENCE_CHARACTERS:
        raise Refused(
            _("Enter the payment's reference, in %(limit)s characters at most.")
            % {"limit": MAX_REFERENCE_CHARACTERS}
        )
    move(
        refund,
        Status.PAID,
        actor=by,
        reference=reference,
        problem="",
        sent_at=refund.sent_at or timezone.now(),
    )
    announce(conversation, refund, by=by)


@transaction.atomic
def record_failure(refund: Refund, *, by: User) -> None:
    conversation = lock_conversation(refund.conversation_id)
    _check_to_pay(refund)
    fail(conversation, refund, gettext_noop("Finance reported that it did not go out."), by=by)


@transaction.atomic
def record_return(refund: Refund, *, by: User) -> None:
    """A payment made by hand has bounced."""
    conversation = lock_conversation(refund.conversation_id)
    refund.refresh_from_db()
    if (refund.status, refund.gateway) != (Status.PAID, MANUAL):
        raise Conflict(_("Only a refund that is recorded as paid by hand can be marked as returned."))
    fail(conversation, refund, gettext_noop("Finance reported that the payment came back."), by=by)


def _check_to_pay(refund: Refund) -> None:
    refund.refresh_from_db()
    if not refund.is_to_pay:
        raise already_moved(refund)


def ask_gateway_now(refund: Refund) -> None:
    """Have a payout looked up. If it is being worked on, it is looked up again afterwards."""
    sent = Refund.objects.filter(pk=refund.pk, status__in=SENT).exclude(gateway=MANUAL)
    if sent.update(due_at=timezone.now()):
        transaction.on_commit(partial(wake_payout, refund.pk))


def may_settle_by_hand(refund: Refund) -> bool:
    is_stuck = bool(refund.problem) and refund.moved_at <= timezone.now() - STUCK_AFTER
    return is_stuck and refund.status == Status.PAYING and refund.gateway != MANUAL


@transaction.atomic
def settle_by_hand(refund: Refund, *, by: User) -> None:
    """Stop asking a gateway that gives no answer. Finance finds out what happened, and records it."""
    lock_conversation(refund.conversation_id)
    refund.refresh_from_db()
    if not may_settle_by_hand(refund):
        raise Conflict(_("Only a payout that has had no clear answer for 10 minutes can be settled by hand."))
    warning = gettext_noop(
        "It was sent to %(gateway)s with no clear answer, and may have been paid. "
        "Look there first, and if it was, record its ID there as the reference."
    ) % {"gateway": refund.gateway.title()}
    rows = Refund.objects.filter(unleased(), pk=refund.pk)
    if not rows.update(gateway=MANUAL, problem=warning, due_at=None, lease_until=None):
        raise Conflict(_("The gateway is being asked right now. Try again in a minute."))
    audit("refund.taken_from_gateway", refund, actor=by, gateway=refund.gateway)
    transaction.on_commit(notify_staff)


@transaction.atomic
def close_follow_up(refund: Refund, *, by: User | None) -> None:
    if Refund.objects.filter(pk=refund.pk, needs_follow_up=True).update(needs_follow_up=False):
        audit("refund.followed_up", refund, actor=by)
        transaction.on_commit(notify_staff)


@transaction.atomic
def set_paused(is_paused: bool, *, by: User | None) -> None:
    if not is_paused and RefundSettings.current().restored_from:
        release_hold()
    settings, _ = RefundSettings.objects.update_or_create({"is_paused": is_paused}, pk=1)
    audit("refund_settings.set", settings, actor=by, is_paused=is_paused)
    transaction.on_commit(notify_staff)
