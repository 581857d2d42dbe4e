"""A restored ledger is behind the money: what it shows as unpaid may have been paid since the backup.

So nothing is sent until the gateways' books have been read, and a person has seen what differs.
"""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models.functions import Greatest
from django.utils import timezone
from django.utils.translation import gettext_noop

from support.approvals.models import Approval
from support.conversations.log import lock_conversation
from support.core.errors import Refused

from .gateways.base import Receipt
from .ledger import audit_status, wake_payout
from .models import MANUAL, SENT, UNFINISHED, Difference, Reconciliation, Refund, RefundSettings, Status

HELD = gettext_noop("It is not sent until payouts are resumed, since a backup has been restored.")
MAY_BE_PAID = gettext_noop(
    "A backup has been restored, and this may have been paid since it was made. "
    "Check your own records before you pay or approve it."
)
_UNREAD = gettext_noop(
    "The ledger has payouts through “%(name)s”, which is not set up here, so what it has paid since the "
    "backup is unknown. Set its variables, and compare again."
)
_FOUND_PAID = "It was approved and paid after the backup that has been restored."


def hold_payouts(backup_made_at: datetime) -> int:
    """In the restore's transaction. Return how many refunds may have been paid since."""
    now, switches = timezone.now(), RefundSettings.current()
    switches.is_paused = True
    switches.restored_from = min(backup_made_at, switches.restored_from or backup_made_at)
    switches.save()
    Reconciliation.objects.all().delete()
    waiting = Approval.objects.filter(status=Approval.Status.WAITING)
    # Or they would all expire, and be reminded of, as the desk starts.
    waiting.update(
        remind_at=Greatest("remind_at", now + timedelta(hours=switches.remind_after_hours)),
        expires_at=Greatest("expires_at", now + timedelta(days=switches.expire_after_days)),
    )
    for approval in waiting.filter(refund__is_restored=False):
        waiting.filter(pk=approval.pk).update(reasons=[MAY_BE_PAID, *approval.reasons])
    Refund.objects.filter(status=Status.PAYING, gateway=MANUAL).update(problem=MAY_BE_PAID)
    return Refund.objects.filter(status__in=UNFINISHED).update(is_restored=True, lease_until=None)


def adopt_payouts(gateway: str, receipts: Iterable[Receipt]) -> None:
    """Put on the ledger what the gateway has paid under the key of a row that was unsent in the backup."""
    unsent = set(
        Refund.objects.filter(is_restored=True).exclude(status__in=SENT).values_list("pk", flat=True)
    )
    for receipt in receipts:
        if receipt.key in unsent and receipt.state != "failed":
            _adopt(gateway, receipt)


@transaction.atomic
def _adopt(gateway: str, receipt: Receipt) -> None:
    """It becomes `paying`, so that the usual look-up finishes it and tells the customer."""
    assert receipt.key
    row = Refund.objects.filter(pk=receipt.key).select_related("order")
    lock_conversation(row.get().conversation_id)
    refund, now = row.get(), timezone.now()
    if refund.status in (*SENT, Status.FAILED) or refund.currency != receipt.currency:
        return  # The comparison reports it.
    undecided = Approval.objects.filter(refund=refund).exclude(status=Approval.Status.APPROVED)
    for approval in undecided:
        undecided.update(
            status=Approval.Status.APPROVED,
            amount=receipt.amount,
            decided_by=None,
            decided_at=now,
            note=f"{approval.note}\n{_FOUND_PAID}".strip(),
        )
    refund.status, refund.amount, refund.problem = Status.PAYING, receipt.amount, ""
    refund.gateway, refund.reference, refund.payment_ref = (
        gateway,
        receipt.reference,
        refund.order.payment_ref,
    )
    refund.moved_at = refund.sent_at = refund.due_at = now
    # The shop's figure is of the backup's time too, unless an import has raised it by this payout.
    refund.refunded_before = refund.order.refunded
    refund.save()
    audit_status(refund, None)
    transaction.on_commit(lambda: wake_payout(refund.pk))


def unread_gateways(read: Collection[str], since: datetime) -> Iterator[Difference]:
    """A new install may lack the old one's variables, and would then find nothing amiss."""
    used = Refund.objects.filter(created_at__gte=since).exclude(gateway__in=["", MANUAL, *read])
    for name in used.order_by("gateway").values_list("gateway", flat=True).distinct():
        yield Difference(text=_UNREAD % {"name": name})


def release_hold() -> None:
    if not Reconciliation.objects.filter(finished_at__isnull=False).exists():
        raise Refused(
            gettext_noop(
                "A backup has been restored, and the ledger has not been compared with the gateway since. "
                "Do that under Ledger first."
            )
        )
    if Difference.objects.filter(is_noted=False).exists():
        raise Refused(
            gettext_noop(
                "A backup has been restored, and the ledger differs from the gateway. "
                "Mend or note each difference under Ledger first."
            )
        )
    RefundSettings.objects.update(restored_from=None)
    Refund.objects.filter(problem=HELD, lease_until=None).update(problem="", due_at=timezone.now())
