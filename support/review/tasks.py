import threading
from concurrent.futures import ThreadPoolExecutor

from support.celery import app
from support.core.database import release_connection

from .sweeping import Sweeper

_sweeper = Sweeper()
_one_at_a_time = threading.Lock()
_thread = ThreadPoolExecutor(1, "summaries")  # Not a database thread: turns wait for those.


@app.task
def keep_summaries(_: str) -> None:
    if _one_at_a_time.acquire(blocking=False):
        try:
            _thread.submit(_sweep).result()
        finally:
            _one_at_a_time.release()


def _sweep() -> None:
    try:
        _sweeper.sweep()
    finally:
        release_connection()
