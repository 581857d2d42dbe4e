"""Every process that runs turns also renews their leases and sweeps for work whose wake-up was lost."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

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


def sweep() -> None:
    wake_due_turns()
    keep_watch()
    wake_due_refund_work()
    wake_due_changes()
    wake_overdue_approvals()
    wake_due_imports()
    wake_due_publications()
    wake_due_dispatch()
    wake_due_webhooks()
    delete_unsent_photos()
    wake_bucket_clearing()
    wake_due_deletions()
    sweep_runs()
    forget_old_raw_calls()
    wake_summaries()


@contextmanager
def housekeeping() -> Iterator[None]:
    stop = threading.Event()
    # A thread of its own, so that a backlog of turns cannot make their leases lapse.
    threading.Thread(target=_keep_house, args=[stop], name="housekeeping", daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _keep_house(stop: threading.Event) -> None:
    while not stop.wait(INTERVAL_SECONDS):
        try:
            beat()
            sweep()
        except Exception as error:
            logger.warning("Housekeeping failed, and will be tried again: %r", error)
        finally:
            release_connection()
