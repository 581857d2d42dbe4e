from support.celery import app
from support.core.database import release_connection

from .sweeping import delete_discarded_files


@app.task
def clear_bucket(_: str) -> None:
    try:
        delete_discarded_files()
    finally:
        release_connection()
