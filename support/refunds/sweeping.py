from django.utils import timezone

from .ledger import unleased, wake_payout
from .models import Refund
from .reconciling import wake_reconciliation_if_due


def wake_due_refund_work() -> None:
    due = Refund.objects.filter(unleased(), due_at__lte=timezone.now()).order_by("due_at")
    for refund_id in due.values_list("pk", flat=True)[:100]:
        wake_payout(refund_id)
    wake_reconciliation_if_due()
