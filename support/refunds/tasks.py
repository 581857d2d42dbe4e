from support.celery import app

from . import reconciling
from .payout import pay_refund


@app.task
def pay(refund_id: str) -> None:
    pay_refund(refund_id)


@app.task
def reconcile(_: str) -> None:
    reconciling.reconcile()
