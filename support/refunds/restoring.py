"""A restored ledger is behind the money: what it shows as unpaid may have been paid since the backup.

So nothing is sent until the gateways' books have been read, and a person has seen what differs.
"""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta

from django.db.models.functions import Greatest
from django.utils import timezone
from django.utils.translation import gettext_noop

from support.approvals.models import Approval
from support.core.errors import Refused

from .models import MANUAL, UNFINISHED, Difference, Reconciliation, Refund, RefundSettings, Status

HELD = gettext_noop("It is not sent until payouts are resumed, since a backup has been restored.")
MAY_BE_PAID = gettext_noop(
    "A backup has been restored, and this may have been paid since it was made. "
    "Check your own records before you pay or approve it."
)
_UNREAD = gettext_noop(
    "The ledger has payouts through “%(name)s”, which is not set up here, so what it has paid since the "
    "backup is unknown. Set its variables, and compare again."
)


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
