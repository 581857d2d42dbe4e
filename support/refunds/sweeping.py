from django.utils import timezone

from support.core.background import wake

from .actions import PAY_TASK
from .models import Refund


def wake_due_refund_work() -> None:
    due = Refund.objects.filter(due_at__lte=timezone.now()).order_by("due_at")
    for refund_id in due.values_list("pk", flat=True)[:100]:
        wake(PAY_TASK, refund_id)
