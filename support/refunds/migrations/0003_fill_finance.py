from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import F, OuterRef, Q, Subquery
from django.utils import timezone


def fill(apps: Any, schema_editor: Any) -> None:
    now = timezone.now()
    apps.get_model("refunds.RefundPolicy").objects.update(order_limit=F("customer_limit"), return_days=None)
    # Requests that already wait get the whole of the usual time.
    apps.get_model("approvals.Approval").objects.update(
        asked=F("amount"), remind_at=now + timedelta(hours=4), expires_at=now + timedelta(days=7)
    )
    refunds = apps.get_model("refunds.Refund").objects
    refunds.update(moved_at=F("created_at"))
    order = apps.get_model("orders.Order").objects.filter(pk=OuterRef("order"))
    refunds.exclude(gateway="").update(
        attempts=1,  # So that one in flight is looked up before it is sent.
        payment_ref=Subquery(order.values("payment_ref")),
        refunded_before=Subquery(order.values("refunded")),
    )
    refunds.filter(gateway="manual").update(due_at=None)
    _fill_from_the_audit_log(apps)
    refunds.filter(Q(status="paid") | Q(status="paying", gateway="sandbox")).update(sent_at=F("moved_at"))


def _fill_from_the_audit_log(apps: Any) -> None:
    """Only it has when a row last moved, and what was asked for before an approver lowered it."""
    refunds, approvals = (apps.get_model(name).objects for name in ("refunds.Refund", "approvals.Approval"))
    moves = apps.get_model("accounts.AuditEntry").objects.filter(action__startswith="refund.")
    for entry in moves.order_by("pk").iterator():
        pk = entry.subject.removeprefix("refund ")
        refunds.filter(pk=pk).update(moved_at=entry.at)
        if entry.action == "refund.flagged":
            # Such as "800.00 USD", always with all of the currency's decimals.
            asked = int(entry.details["amount"].split()[0].replace(".", ""))
            approvals.filter(refund=pk).update(asked=asked)


class Migration(migrations.Migration):
    dependencies = [("refunds", "0002_finance"), ("accounts", "0001_initial")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
