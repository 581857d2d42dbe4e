from support.celery import app
from support.core.loop import submit

from .runner import run_due_turn


@app.task
def take_turn(conversation_id: str) -> None:
    """The thread only waits, which lets a stopping worker finish its turns."""
    submit(run_due_turn(conversation_id)).result()
