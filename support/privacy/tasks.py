from support.celery import app
from support.core.database import on_database_thread, release_connection

from .retention import apply_retention
from .scrubbing import is_scrub_due, scrub


@app.task
def delete_expired(_: str) -> None:
    try:
        apply_retention()
    finally:
        release_connection()


@app.task
def scrub_files(_: str) -> None:
    # There, so that chats' writes queue behind it, and a second wake-up finds it done.
    on_database_thread(lambda: is_scrub_due() and scrub()).result()
