"""Put on a restored ledger what the gateway has paid since the backup."""

from collections.abc import Collection
from contextlib import suppress
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from support.approvals.models import Approval
from support.conversations.log import lock_conversation
from support.core.errors import Refused
from support.orders.models import Order

from .gateways.base import Receipt
from .ledger import audit_status, wake_payout
from .locks import lock_order
from .models import SENT, Refund, Status
from .requests import conversation_for

_FOUND_PAID = "It was approved and paid after the backup that has been restored."
_FOUND_ASKED = "It was requested and paid after the backup that has been restored."


def adopt_payouts(gateway: str, receipts: Collection[Receipt]) -> None:
    """Those under the key of a row that was unsent in the backup."""
    unsent = set(
        Refund.objects.filter(is_restored=True).exclude(status__in=SENT).values_list("pk", flat=True)
    )
    for receipt in receipts:
        if receipt.key in unsent and receipt.state != "failed":
            _adopt(gateway, receipt)


def enter_unknown_payouts(gateway: str, receipts: Collection[Receipt]) -> None:
    """Those also requested since. As rows, they count against their orders, whatever is imported."""
    live = {receipt.key: receipt for receipt in receipts if receipt.key and receipt.state != "failed"}
    for key in live.keys() - Refund.objects.only("pk").in_bulk(live).keys():
        if (order := order_of(receipt := live[key])) and order.currency == receipt.currency:
            with suppress(Refused):  # The comparison reports it.
                _enter(gateway, key, receipt, order)


def order_of(receipt: Receipt) -> Order | None:
    orders = Order.objects.filter(payment_ref__in=[ref for ref in receipt.payment_refs if ref])[:2]
    return orders[0] if len(orders) == 1 else None


@transaction.atomic
def _enter(gateway: str, key: UUID, receipt: Receipt, order: Order) -> None:
    """The customer has been told of one that is paid. The usual look-up finishes one that is not yet."""
    conversation = lock_conversation(conversation_for(order).pk)
    order, now, is_paid = lock_order(order.pk), timezone.now(), receipt.state == "paid"
    refund, is_new = Refund.objects.get_or_create(
        pk=key,
        defaults={
            "conversation": conversation,
            "order": order,
            "amount": receipt.amount,
            "currency": receipt.currency,
            "reason": _FOUND_ASKED,
            "status": Status.PAID if is_paid else Status.PAYING,
            "gateway": gateway,
            "payment_ref": order.payment_ref,
            "reference": receipt.reference,
            "refunded_before": order.refunded,
            "sent_at": now,
            "due_at": None if is_paid else now,
            "is_restored": True,
        },
    )
    if is_new:
        audit_status(refund, None)


@transaction.atomic
def _adopt(gateway: str, receipt: Receipt) -> None:
    """It becomes `paying`, so that the usual look-up finishes it and tells the customer."""
    assert receipt.key
    row = Refund.objects.filter(pk=receipt.key).select_related("order")
    lock_conversation(row.get().conversation_id)
    refund, now = row.get(), timezone.now()
    if refund.status in (*SENT, Status.FAILED) or refund.currency != receipt.currency:
        return  # The comparison reports it.
    undecided = Approval.objects.filter(refund=refund).exclude(status=Approval.Status.APPROVED)
    for approval in undecided:
        undecided.update(
            status=Approval.Status.APPROVED,
            amount=receipt.amount,
            decided_by=None,
            decided_at=now,
            note=f"{approval.note}\n{_FOUND_PAID}".strip(),
        )
    refund.status, refund.amount, refund.problem = Status.PAYING, receipt.amount, ""
    refund.gateway, refund.reference, refund.payment_ref = (
        gateway,
        receipt.reference,
        refund.order.payment_ref,
    )
    refund.moved_at = refund.sent_at = refund.due_at = now
    # The shop's figure is of the backup's time too, unless an import has raised it by this payout.
    refund.refunded_before = refund.order.refunded
    refund.save()
    audit_status(refund, None)
    transaction.on_commit(lambda: wake_payout(refund.pk))
