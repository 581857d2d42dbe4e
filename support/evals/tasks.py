from support.celery import app
from support.core.database import on_database_thread
from support.core.loop import submit

from .runs import runs_in_turn, wake_run
from .working import play_one


@app.task
def play_next(run_id: str) -> None:
    """One case a task, so that a stopping worker need not see a long run out."""
    if int(run_id) in on_database_thread(runs_in_turn).result() and submit(play_one(int(run_id))).result():
        wake_run(int(run_id), lanes=1)
