from support.celery import app
from support.core.database import on_database_thread

from . import actions
from .reminders import send_reminders


@app.task
def expire(approval_id: str) -> None:
    on_database_thread(actions.expire, approval_id).result()


@app.task
def remind(_: str) -> None:
    send_reminders()
