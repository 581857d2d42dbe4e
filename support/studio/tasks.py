from support.celery import app
from support.core.database import on_database_thread

from .gate import settle


@app.task
def settle_publication(publication_id: str) -> None:
    on_database_thread(settle, int(publication_id)).result()
