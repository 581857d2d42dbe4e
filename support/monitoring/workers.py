"""The heartbeat of each process that runs turns."""

import os
import socket
import threading
import time
from contextlib import suppress
from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.db import Error as DatabaseError
from django.utils import timezone

from support.core.database import release_connection
from support.core.loop import process_loop
from support.turns.heartbeat import running_turns

from .models import Worker
from .readings import last_restore

BEAT_SECONDS = 10
REMEMBERED_FOR = timedelta(minutes=15)
"""How long a worker that has fallen silent stays on the status page."""


class Heartbeat:
    def __init__(self) -> None:
        self._id, self._started_at = uuid4(), timezone.now()
        self._next_beat = 0.0
        self._loop_has_answered = threading.Event()
        self._loop_has_answered.set()

    def beat(self) -> None:
        """Not while the event loop hangs: such a process could run no turn."""
        if time.monotonic() < self._next_beat or not self._loop_has_answered.is_set():
            return
        self._loop_has_answered.clear()
        process_loop().call_soon_threadsafe(self._loop_has_answered.set)
        now = timezone.now()
        Worker(
            id=self._id,
            host=socket.gethostname(),
            pid=os.getpid(),
            is_embedded=settings.EMBEDDED,
            exports_traces=settings.TRACE_RECEIVER is not None,
            running_turns=running_turns(),
            started_at=self._started_at,
            seen_at=now,
        ).save()
        Worker.objects.filter(seen_at__lt=now - REMEMBERED_FOR).delete()
        if not self._next_beat and (restore := last_restore()):  # The old install's have not crashed.
            Worker.objects.filter(seen_at__lt=restore.at).delete()
        self._next_beat = time.monotonic() + BEAT_SECONDS

    def stop(self) -> None:
        has_beaten, self._next_beat = bool(self._next_beat), float("inf")
        if has_beaten:
            with suppress(DatabaseError):
                Worker.objects.filter(pk=self._id).delete()
            release_connection()


heartbeat = Heartbeat()


def is_one_alive_here() -> bool:
    return any(worker.is_alive for worker in Worker.objects.filter(host=socket.gethostname()))
