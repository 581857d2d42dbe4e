import threading

from support.celery import app
from support.core.database import release_connection

from .attempts import advance_import

WAIT_SECONDS = 2

_one_at_a_time = threading.Lock()  # A large file takes much of a process's memory.


@app.task
def advance(import_id: str) -> None:
    if _one_at_a_time.acquire(timeout=WAIT_SECONDS):  # Otherwise the sweeper asks again.
        try:
            advance_import(import_id)
        finally:
            _one_at_a_time.release()
            release_connection()
