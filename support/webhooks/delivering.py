"""Work off one endpoint's deliveries in rounds, under its lease. No transaction is open during a send."""

import logging
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from support.core.database import on_database_thread

from .models import Delivery, Endpoint
from .payloads import WITH_SUBJECTS, body_of
from .sending import Attempt, send
from .topics import TEST

logger = logging.getLogger(__name__)

WAITS = [timedelta(seconds=5), *(timedelta(minutes=each) for each in (1, 5, 30, 120, 300, 600, 1440, 1800))]
LONGEST_WAIT_ASKED = timedelta(hours=1)
OUTAGE = timedelta(seconds=30)
LEASE = timedelta(seconds=30)
ROUND_SECONDS = 5
"""No delivery starts later in a round than this, so the last one ends well within the lease."""
ROUND = 100
AT_ONCE = 8
ATTEMPTS_KEPT = 20
_UNMADE = gettext_noop("Its body could not be made. Switchboard's log says why.")

Lane = list[tuple[Delivery, str | None]]
"""One conversation's deliveries with their bodies, which are sent in order."""


@dataclass(frozen=True)
class Round:
    endpoint_id: int
    lease_until: datetime
    lanes: list[Lane]


def ready_endpoints() -> QuerySet[Endpoint]:
    now = timezone.now()
    due = Delivery.objects.filter(endpoint=OuterRef("pk"), due_at__lte=now)
    return Endpoint.objects.filter(
        Q(lease_until=None) | Q(lease_until__lte=now), Exists(due), is_paused=False
    )


def deliver_due(endpoint_id: int) -> None:
    while claimed := on_database_thread(claim, endpoint_id).result():
        send_lane = partial(_send_lane, time.monotonic() + ROUND_SECONDS)
        with ThreadPoolExecutor(AT_ONCE, "webhook") as senders:
            made = [each for lane in senders.map(send_lane, claimed.lanes) for each in lane]
        on_database_thread(_finish, claimed, made).result()


def claim(endpoint_id: int) -> Round | None:
    now = timezone.now()
    if not ready_endpoints().filter(pk=endpoint_id).update(lease_until=now + LEASE):
        return None
    due = Delivery.objects.filter(endpoint=endpoint_id, due_at__lte=now).order_by("due_at", "pk")
    lanes: dict[UUID | None, Lane] = {}
    for delivery in WITH_SUBJECTS.filter(pk__in=due.values("pk")[:ROUND]).order_by("pk"):
        subject = delivery.event or delivery.approval
        lanes.setdefault(subject.conversation_id if subject else None, []).append((delivery, _body(delivery)))
    return Round(endpoint_id, now + LEASE, list(lanes.values()))


def _body(delivery: Delivery) -> str | None:
    try:
        return body_of(delivery)
    except Exception:  # One odd row must not stop all that follow it.
        logger.exception("The body of the webhook %s could not be made", delivery)
        return None


def _send_lane(deadline: float, lane: Lane) -> list[tuple[Delivery, Attempt]]:
    made = []
    for delivery, body in lane:
        if time.monotonic() > deadline:
            break
        attempt = send(delivery, body) if body else Attempt(timezone.now().isoformat(), problem=_UNMADE)
        made.append((delivery, attempt))
    return made


@transaction.atomic
def _finish(claimed: Round, made: list[tuple[Delivery, Attempt]]) -> None:
    """A worker that has outlived its lease records nothing: another has sent these again."""
    ours = Endpoint.objects.filter(pk=claimed.endpoint_id, lease_until=claimed.lease_until)
    if ours.update(lease_until=None):
        record(claimed.endpoint_id, made)


@transaction.atomic
def record(endpoint_id: int, made: list[tuple[Delivery, Attempt]]) -> None:
    now, endpoint = timezone.now(), Endpoint.objects.filter(pk=endpoint_id)
    if any(not attempt.problem for _, attempt in made):
        if endpoint.filter(failing_since__lte=now - OUTAGE).exists():  # It is back, so nothing need wait.
            Delivery.objects.filter(endpoint=endpoint_id, due_at__gt=now).update(due_at=now - LEASE)
        endpoint.exclude(failing_since=None).update(failing_since=None)
    elif made:
        endpoint.filter(failing_since=None).update(failing_since=now)
    spread = random.uniform(1, 1.1)  # One for the round, which keeps its order.
    for delivery, attempt in made:
        _advance(delivery, attempt, now, spread)
    Delivery.objects.bulk_update([each for each, _ in made], ["state", "due_at", "failures", "attempts"])


def _advance(delivery: Delivery, attempt: Attempt, now: datetime, spread: float) -> None:
    delivery.attempts = [*delivery.attempts, asdict(attempt)][-ATTEMPTS_KEPT:]
    if not attempt.problem:
        delivery.state, delivery.due_at = Delivery.State.DELIVERED, None
    elif _has_another_try(delivery, now):
        asked = min(timedelta(seconds=attempt.wait_seconds), LONGEST_WAIT_ASKED)
        delivery.due_at = now + max(WAITS[min(delivery.failures, len(WAITS) - 1)] * spread, asked)
        delivery.failures += 1
    else:
        delivery.state, delivery.due_at = Delivery.State.FAILED, None


def _has_another_try(delivery: Delivery, now: datetime) -> bool:
    """Each recovery of its endpoint brings an attempt forward, so all could be spent within minutes."""
    is_young = now < delivery.created_at + sum(WAITS, timedelta())
    return delivery.topic != TEST and (delivery.failures < len(WAITS) or is_young)
