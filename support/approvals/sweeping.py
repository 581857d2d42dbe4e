from django.conf import settings
from django.utils import timezone

from support.core.background import wake

from .models import Approval


def wake_overdue_approvals() -> None:
    now, waiting = timezone.now(), Approval.objects.filter(status=Approval.Status.WAITING)
    for approval_id in waiting.filter(expires_at__lte=now).values_list("pk", flat=True)[:100]:
        wake("support.approvals.tasks.expire", approval_id)
    if settings.DEFAULT_FROM_EMAIL and waiting.filter(remind_at__lte=now).exists():
        wake("support.approvals.tasks.remind", "")
