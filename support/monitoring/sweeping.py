import time

from django.conf import settings

from support.core.background import wake
from support.turns.models import Turn

from .counting import BATCH, count_turns
from .workers import heartbeat

COUNTING_SECONDS = 0.5


def keep_watch() -> None:
    heartbeat.beat()
    # Here and not in a task, which would wait behind the very flood that a budget is to stop.
    deadline = time.monotonic() + COUNTING_SECONDS
    while count_turns() == BATCH and time.monotonic() < deadline:
        pass
    if settings.TRACE_RECEIVER and Turn.is_any_at(Turn.Stage.TO_EXPORT):
        wake("support.monitoring.tasks.export_traces", "")
