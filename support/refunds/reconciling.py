"""Compare the ledger with each gateway's books, daily and on request, and find what is stuck."""

import logging
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from support.accounts.actions import audit
from support.conversations.notices import notify_staff
from support.core.background import wake
from support.core.database import on_database_thread, release_connection

from .actions import STUCK_AFTER
from .adopting import adopt_payouts, enter_unknown_payouts
from .differences import against_gateway, over_refunded
from .gateways import gateway_named, gateways_set_up
from .gateways.base import NoAnswer, Receipt
from .models import MANUAL, Difference, Reconciliation, Refund, RefundSettings, Status
from .restoring import unread_gateways

logger = logging.getLogger(__name__)

WINDOW = timedelta(days=60)
CLOCK_SKEW = timedelta(hours=1)
EVERY = timedelta(days=1)
RETRY = timedelta(hours=1)
LEASE = timedelta(minutes=5)
SLOW_AFTER = timedelta(days=3)
"""For a payout that waits for finance or for a bank, as some rightly do."""
PROGRESS_EVERY = 100


def stuck_refunds() -> QuerySet[Refund]:
    now = timezone.now()
    rightly_waits = Q(status=Status.PAYING, problem="") & (Q(gateway=MANUAL) | ~Q(reference=""))
    is_late = Q(moved_at__lte=now - STUCK_AFTER) & ~rightly_waits | Q(moved_at__lte=now - SLOW_AFTER)
    may_be_paid_already = Q(gateway=MANUAL, order__refunded__gt=F("refunded_before"), status=Status.PAYING)
    unfinished = Q(
        is_late | may_be_paid_already | ~Q(problem=""), status__in=[Status.APPROVED, Status.PAYING]
    )
    return Refund.objects.filter(unfinished | Q(~Q(problem=""), due_at__isnull=False))


def wake_reconciliation_if_due() -> None:
    if Reconciliation.objects.get_or_create(pk=1)[0].due_at <= timezone.now():
        wake("support.refunds.tasks.reconcile", "")


def request_reconciliation() -> None:
    Reconciliation.objects.filter(is_running=False).update(due_at=timezone.now())
    wake_reconciliation_if_due()
    notify_staff()


def reconcile() -> None:
    now = timezone.now()
    due = Reconciliation.objects.filter(due_at__lte=now)
    if not on_database_thread(due.update, due_at=now + LEASE, is_running=True, progress=0).result():
        return
    try:
        compared, differences = _compare_all(now)
        _replace_differences(differences)
    except NoAnswer as error:
        _store(RETRY, is_running=False, problem=str(error))
    except Exception:
        logger.exception("The ledger could not be compared with the gateway")
        _store(
            RETRY,
            is_running=False,
            problem=gettext_noop("It met an unexpected error. The worker's log has it."),
        )
    else:
        _store(EVERY, is_running=False, problem="", finished_at=now, compared=compared)
    finally:
        release_connection()


def _compare_all(now: datetime) -> tuple[int, list[Difference]]:
    books: dict[str, list[Receipt]] = {}
    restored_from = RefundSettings.current().restored_from
    compared, since = 0, min(now - WINDOW, restored_from or now)
    for name in gateways_set_up():
        books[name] = []
        for receipt in gateway_named(name).receipts_since(since - CLOCK_SKEW):
            books[name].append(receipt)
            compared += 1
            if compared % PROGRESS_EVERY == 0:
                _store(LEASE, progress=compared)
        adopt_payouts(name, books[name])
        if restored_from:
            enter_unknown_payouts(name, books[name])
    # On this thread, since a long read would hold up the chats that share the database's.
    found = [
        difference
        for name, receipts in books.items()
        for difference in against_gateway(name, receipts, since=since, read_at=now)
    ]
    if restored_from:
        found += unread_gateways(books, restored_from - WINDOW)
    return compared, [*found, *over_refunded(since)]


@transaction.atomic
def _replace_differences(found: list[Difference]) -> None:
    noted = set(Difference.objects.filter(is_noted=True).values_list("order", "refund", "text"))
    for difference in found:
        difference.is_noted = (difference.order_id, difference.refund_id, difference.text) in noted
    Difference.objects.all().delete()
    Difference.objects.bulk_create(found, batch_size=500)


@transaction.atomic
def note_difference(difference: Difference, *, by: User) -> None:
    Difference.objects.filter(pk=difference.pk).update(is_noted=True)
    audit(
        "difference.noted",
        difference.refund or difference.order or difference,
        actor=by,
        text=difference.text,
    )
    transaction.on_commit(notify_staff)


def _store(due_in: timedelta, **fields: Any) -> None:
    on_database_thread(Reconciliation.objects.update, due_at=timezone.now() + due_in, **fields).result()
    notify_staff()
