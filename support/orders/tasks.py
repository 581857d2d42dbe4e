import gc
import threading
from concurrent.futures import ThreadPoolExecutor

from support.celery import app
from support.core.database import release_connection

from .attempts import advance_import

WAIT_SECONDS = 2

_one_at_a_time = threading.Lock()  # A large file takes much of a process's memory.
# Always the same thread, since malloc reuses freed memory only on the thread that had it.
_thread = ThreadPoolExecutor(1, "import")


@app.task
def advance(import_id: str) -> None:
    if _one_at_a_time.acquire(timeout=WAIT_SECONDS):  # Otherwise the sweeper asks again.
        try:
            _thread.submit(_advance, import_id).result()
        finally:
            _one_at_a_time.release()


def _advance(import_id: str) -> None:
    try:
        advance_import(import_id)
    finally:
        release_connection()
        gc.collect()
