"""Wake a Celery task without waiting for the broker. The sweeper makes up for any wake-up that is lost."""

import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from django.conf import settings
from django.utils.module_loading import import_string

from support.celery import app

logger = logging.getLogger(__name__)

STALE_SECONDS = 5

_executor = ThreadPoolExecutor(settings.CONCURRENT_TASKS if settings.EMBEDDED else 1, "wake")
_pending: set[Future[None]] = set()


def wake(task: str, key: object) -> None:
    """Tell a task to look at the row with this key.

    The task is named by its import path, so that a production web process never loads the engine.
    """
    future = _executor.submit(_deliver, task, str(key), time.monotonic())
    _pending.add(future)
    future.add_done_callback(_pending.discard)


def wait_until_idle(timeout: float) -> bool:
    """Wait for every wake-up and, when embedded, for the tasks that they run."""
    deadline = time.monotonic() + timeout
    while _pending and (remaining := deadline - time.monotonic()) > 0:
        wait(_pending.copy(), remaining)
    return not _pending


def _deliver(task: str, key: str, asked_at: float) -> None:
    if time.monotonic() - asked_at > STALE_SECONDS:
        return  # The sweeper has asked again by now; a backlog would only delay fresh work.
    if settings.EMBEDDED:
        import_string(task).apply([key])
        return
    try:
        app.send_task(task, [key], ignore_result=True, declare=[])  # A Redis list needs no declaring.
    except Exception as error:
        logger.warning("The broker is unreachable, so work waits for the sweeper: %s", error)
