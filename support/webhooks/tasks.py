from support.celery import app
from support.core.database import on_database_thread

from .announcing import announce_some
from .delivering import deliver_due
from .models import Delivery
from .sweeping import outdated, wake_delivery

PRUNED_AT_ONCE = 2000


@app.task
def announce(_: str) -> None:
    has_more = True
    while has_more:
        endpoints, has_more = on_database_thread(announce_some).result()
        for pk in endpoints:
            wake_delivery(pk)


@app.task
def deliver(endpoint_id: str) -> None:
    deliver_due(int(endpoint_id))


@app.task
def prune(_: str) -> None:
    some = Delivery.objects.filter(pk__in=outdated().values("pk")[:PRUNED_AT_ONCE])
    on_database_thread(some.delete).result()
