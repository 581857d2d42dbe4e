from support.celery import app
from support.core.database import on_database_thread

from . import lapses
from .alerts import send_alert
from .assignment import assign_next
from .letters import send_letter


@app.task
def assign(_: str) -> None:
    while on_database_thread(assign_next).result():
        pass


@app.task
def requeue(conversation_id: str) -> None:
    on_database_thread(lapses.requeue, conversation_id).result()


@app.task
def resolve_idle(conversation_id: str) -> None:
    on_database_thread(lapses.resolve_idle, conversation_id).result()


@app.task
def mail_customer(conversation_id: str) -> None:
    send_letter(conversation_id)


@app.task
def mail_staff(kind: str) -> None:
    send_alert(kind)
