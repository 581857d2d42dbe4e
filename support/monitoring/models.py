import json
from datetime import timedelta

from django.db import models
from django.utils import timezone

MAY_VIEW = "monitoring.view_status"
SILENT_AFTER = timedelta(seconds=45)


class Worker(models.Model):
    """A process that runs turns. It removes its row when it is stopped in good order."""

    id = models.UUIDField(primary_key=True)
    host = models.CharField(max_length=255)
    pid = models.PositiveIntegerField()
    is_embedded = models.BooleanField()
    exports_traces = models.BooleanField()
    running_turns = models.PositiveIntegerField()
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        permissions = [("view_status", "Can view the status page and read the metrics")]

    def __str__(self) -> str:
        return f"{self.host}:{self.pid}"

    @property
    def is_alive(self) -> bool:
        return timezone.now() - self.seen_at < SILENT_AFTER


class Counter(models.Model):
    """One series of a Prometheus counter. Kept here, it is the same from every process and never restarts."""

    name = models.CharField(max_length=80)
    labels = models.TextField()
    value = models.FloatField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint("name", "labels", name="one_row_per_series")]

    def __str__(self) -> str:
        return f"{self.name}{self.labels}"

    @staticmethod
    def key(labels: dict[str, str]) -> str:
        return json.dumps(labels, sort_keys=True)


class TraceExport(models.Model):
    """One row: when traces may next be sent, and how the last try went."""

    # While a worker is sending, this is its lease.
    due_at = models.DateTimeField(default=timezone.now)
    # In a row. It is 0 during a lease, which tells that from a pause.
    failures = models.PositiveIntegerField(default=0)
    problem = models.TextField(blank=True)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "Trace export"


class Checklist(models.Model):
    """One row, once the set-up checklist has been finished or dismissed."""

    closed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "Set-up checklist"
