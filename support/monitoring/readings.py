"""How the desk stands now, for the status page and the metrics alike. Each reads only work that is open."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Min, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Greatest
from django.utils import timezone

from agents_app.runtime.values import Kind
from support.accounts.models import AuditEntry
from support.approvals.models import Approval
from support.connectors.models import Change
from support.conversations.models import QUEUED, Conversation, Event
from support.refunds.reconciling import stuck_refunds
from support.turns.models import Turn
from support.webhooks.models import Endpoint

from .models import Worker


@dataclass(frozen=True)
class Backlog:
    count: int
    oldest: datetime | None

    @property
    def seconds(self) -> float:
        return max(0, (timezone.now() - self.oldest).total_seconds()) if self.oldest else 0


def _backlog(rows: QuerySet[Any], since: Any) -> Backlog:
    return Backlog(**rows.aggregate(count=Count("*"), oldest=Min(since)))


def live_workers() -> list[Worker]:
    return [worker for worker in Worker.objects.all() if worker.is_alive]


def due_turns() -> Backlog:
    """Those that no worker is running. A customer who writes again does not make theirs any younger."""
    unattended = Q(lease_until=None) | Q(lease_until__lte=timezone.now())
    unanswered = Event.objects.filter(
        conversation=OuterRef("pk"), seq__gt=OuterRef("answered_through"), kind=Kind.CUSTOMER
    )
    since = Greatest("owner_since", Subquery(unanswered.values("at")[:1]))
    return _backlog(Conversation.objects.filter(unattended, turn_due=True), since)


def queue() -> Backlog:
    return _backlog(Conversation.objects.filter(QUEUED), "waiting_since")


def waiting_approvals() -> Backlog:
    return _backlog(Approval.objects.filter(status=Approval.Status.WAITING), "created_at")


def stuck_payouts() -> Backlog:
    return _backlog(stuck_refunds(), "moved_at")


def stuck_tool_calls() -> Backlog:
    return _backlog(Change.objects.filter(status__in=Change.NEEDS_A_PERSON), "moved_at")


def failing_webhooks() -> Backlog:
    return _backlog(Endpoint.objects.filter(failing_since__isnull=False, is_paused=False), "failing_since")


def last_backup() -> datetime | None:
    """A backup does not hold its own entry, so one that has been restored is known by the restore's."""
    times = [made.at] if (made := _latest("backup.made")) else []
    if restored := last_restore():
        times.append(datetime.fromisoformat(restored.details["made_at"]))
    return max(times, default=None)


def last_restore() -> AuditEntry | None:
    return _latest("backup.restored")


def _latest(action: str) -> AuditEntry | None:
    return AuditEntry.objects.filter(action=action).order_by("-at").first()


def unsent_traces() -> Backlog:
    waiting = Turn.at_stage(Turn.Stage.TO_EXPORT)
    return Backlog(waiting.count(), waiting.values_list("started_at", flat=True).first())


def refused_traces() -> int:
    return Turn.at_stage(Turn.Stage.REFUSED).count()
