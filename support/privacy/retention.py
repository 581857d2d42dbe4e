"""Delete what has expired, in transactions so small that chats hardly wait for them."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from support.accounts.actions import audit
from support.conversations.models import Conversation, Customer, Event
from support.core.errors import Conflict
from support.orders.models import Order
from support.orders.storing import writing_orders
from support.photos.models import Photo
from support.refunds.models import Refund
from support.refunds.policy import CUSTOMER_WINDOW
from support.review.sweeping import batches

from .deleting import BLANK_ORDER, delete_conversations, forget_customers
from .expiry import HAS_REFUNDS, Expired
from .models import Retention

EVERY = timedelta(hours=1)
LEASE = timedelta(minutes=5)
RUN_SECONDS = 20
READ_AT_ONCE = 500
BATCH = 25
LOCK_WAIT_MS = 500


def apply_retention() -> None:
    """Each batch is chosen without a lock, and then checked again under it."""
    lease = timezone.now() + LEASE
    if not Retention.objects.filter(due_at__lte=timezone.now()).update(due_at=lease):
        return
    old = Refund.objects.filter(erasure_mark__isnull=False, created_at__lt=timezone.now() - CUSTOMER_WINDOW)
    old.update(erasure_mark=None)
    run = _Run(Retention.objects.filter(due_at=lease))
    with suppress(Conflict):  # An import has the orders.
        run.delete_all()
    if deleted := +run.deleted:
        audit("retention.applied", Retention(pk=1), actor=None, **deleted)
    run.held.update(due_at=timezone.now() + (EVERY if run.is_done else timedelta()))


class _Run:
    def __init__(self, held: QuerySet[Retention]) -> None:
        self.held, self.is_done = held, False
        self.deleted: Counter[str] = Counter()
        self._deadline = time.monotonic() + RUN_SECONDS

    def delete_all(self) -> None:
        steps = {
            "conversations": _conversations,
            "photos": _photos,
            "orders": _orders,
            "customers": _customers,
        }
        for name, step in steps.items():
            if (periods := self.held.first()) is None:
                return
            started = time.monotonic()
            for count in step(Expired(periods)):
                self.deleted[name] += count
                time.sleep(time.monotonic() - started)  # SQLite has one writer, and chats get half of it.
                # Saving new periods takes the lease away, so a longer one counts at once.
                if (started := time.monotonic()) > self._deadline or not self.held.exists():
                    return
        self.is_done = True


def _pages(rows: QuerySet[Any], *columns: str) -> Iterator[list[Any]]:
    """By key, so that rows which stay are passed only once."""
    rest = rows = rows.order_by("pk")
    while page := list(rest.values_list("pk", *columns)[:READ_AT_ONCE]):
        yield page
        rest = rows.filter(pk__gt=page[-1][0])


def _conversations(expired: Expired) -> Iterator[int]:
    for page in _pages(expired.conversations(), "last_seq"):
        for batch in batches(dict(page), BATCH):
            with transaction.atomic():
                delete_conversations(ids := _still(expired.conversations(), batch))
            yield len(ids)


def _photos(expired: Expired) -> Iterator[int]:
    for page in _pages(expired.with_photos(), "last_seq"):
        for batch in batches(dict(page), BATCH):
            with transaction.atomic():
                ids = _still(expired.with_photos(), batch)
                for message in Event.objects.filter(conversation__in=ids, data__has_key="photos"):
                    del message.data["photos"]
                    message.data.pop("has_no_words", None)  # So that it shows as “[Photo]”.
                    message.save(update_fields=["data"])
                count = Photo.objects.filter(conversation__in=ids).delete()[0]
            yield count


def _orders(expired: Expired) -> Iterator[int]:
    for page in _pages(expired.orders()):
        with writing_orders(wait_ms=LOCK_WAIT_MS):
            orders = Order.objects.filter(pk__in=(ids := _still(expired.orders(), [pk for (pk,) in page])))
            orders.filter(HAS_REFUNDS).update(**BLANK_ORDER)
            orders.exclude(HAS_REFUNDS).delete()
        yield len(ids)


def _customers(expired: Expired) -> Iterator[int]:
    for page in _pages(expired.customers_with_nothing_left()):
        with writing_orders(wait_ms=LOCK_WAIT_MS):
            ids = _still(expired.customers_with_nothing_left(), [pk for (pk,) in page])
            forget_customers(Customer.objects.filter(pk__in=ids))
        yield len(ids)


def _still(expired: QuerySet[Any], ids: list[Any]) -> list[Any]:
    """Lock those that nobody is working on, and only then look again."""
    rows = expired.model._base_manager.filter(pk__in=ids)
    is_conversation = expired.model is Conversation  # `delete_conversations` takes the full lock in its turn.
    locked = rows.select_for_update(skip_locked=True, no_key=is_conversation).values_list("pk", flat=True)
    return list(expired.filter(pk__in=list(locked)).values_list("pk", flat=True))
