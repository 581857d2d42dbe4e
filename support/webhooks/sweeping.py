from datetime import timedelta
from typing import Any

from django.core.cache import cache
from django.db.models import QuerySet
from django.utils import timezone

from support.core.background import wake

from .announcing import owing
from .delivering import ready_endpoints
from .models import Delivery, Endpoint
from .topics import Topic

KEPT = timedelta(days=30)
_TASKS = "support.webhooks.tasks"
_HAS_A_BRIDGE = "webhooks:has-a-bridge"


def wake_due_webhooks() -> None:
    if not (endpoints := list(Endpoint.objects.only("created_at", "events"))):
        return
    cache.set(_HAS_A_BRIDGE, any(Topic.SENT in endpoint.events for endpoint in endpoints), 10)
    if owing(endpoints).exists():
        wake(f"{_TASKS}.announce", "")
    for pk in ready_endpoints().values_list("pk", flat=True):
        wake_delivery(pk)
    if outdated().exists():
        wake(f"{_TASKS}.prune", "")


def wake_announcer(**_: Any) -> None:
    """A reply that a customer waits for goes at once, and all else with the next sweep.

    It goes by this process's last sweep, so that a commit asks the database nothing.
    """
    if cache.get(_HAS_A_BRIDGE):
        wake(f"{_TASKS}.announce", "")


def wake_delivery(endpoint_id: int) -> None:
    wake(f"{_TASKS}.deliver", endpoint_id)


def outdated() -> QuerySet[Delivery]:
    return Delivery.objects.filter(created_at__lt=timezone.now() - KEPT)
