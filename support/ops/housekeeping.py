"""Every process that runs turns also renews their leases and sweeps for work whose wake-up was lost."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from django.db import OperationalError

from support.approvals.sweeping import wake_overdue_approvals
from support.connectors.sending import wake_due_changes
from support.core.database import release_connection
from support.dispatch.sweeping import wake_due_dispatch
from support.evals.runs import sweep_runs
from support.monitoring.sweeping import keep_watch
from support.orders.uploads import wake_due_imports
from support.photos.sweeping import delete_unsent_photos, wake_bucket_clearing
from support.privacy.sweeping import wake_due_deletions
from support.refunds.sweeping import wake_due_refund_work
from support.review.sweeping import wake_summaries
from support.studio.gate import wake_due_publications
from support.turns.heartbeat import beat
from support.turns.lease import wake_due_turns
from support.turns.raw_calls import forget_old_raw_calls
from support.webhooks.sweeping import wake_due_webhooks

logger = logging.getLogger(__name__)

INTERVAL_SECONDS = 2

SWEEPS = (
    wake_due_turns,
    keep_watch,
    wake_due_refund_work,
    wake_due_changes,
    wake_overdue_approvals,
    wake_due_imports,
    wake_due_publications,
    wake_due_dispatch,
    wake_due_webhooks,
    delete_unsent_photos,
    wake_bucket_clearing,
    wake_due_deletions,
    sweep_runs,
    forget_old_raw_calls,
    wake_summaries,
)


@contextmanager
def housekeeping() -> Iterator[None]:
    stop = threading.Event()
    # Leases have a thread of their own, so that neither a backlog nor a slow sweep can make them lapse.
    for name, chores in (("leases", [beat]), ("housekeeping", SWEEPS)):
        threading.Thread(target=_repeat, args=[chores, stop], name=name, daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _repeat(chores: Sequence[Callable[[], object]], stop: threading.Event) -> None:
    while not stop.wait(INTERVAL_SECONDS):
        for chore in chores:
            try:
                chore()
            except OperationalError as error:
                logger.warning("%s waits for the database: %r", chore.__name__, error)
                release_connection()
            except Exception:  # One that keeps failing must not hold up the others.
                logger.exception("%s failed, and will be tried again", chore.__name__)
        release_connection()
