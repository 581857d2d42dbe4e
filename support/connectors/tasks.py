from support.celery import app

from .sending import send_change


@app.task
def send(change_id: str) -> None:
    send_change(change_id)
