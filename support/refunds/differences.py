"""Where the ledger and a gateway's books disagree, in words for finance."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from uuid import UUID

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext_noop

from support.core.money import display_amount
from support.orders.models import Order

from .actions import ask_gateway_now
from .adopting import order_of
from .balance import gone_out, refunded_elsewhere, spoken_for
from .gateways.base import Receipt
from .models import MANUAL, SENT, Difference, Refund, Status

BATCH = 500

_NOT_SENT: dict[str, str] = {
    Status.FLAGGED: gettext_noop("The ledger says flagged, but %(gateway)s has %(receipts)s."),
    Status.APPROVED: gettext_noop("The ledger says approved, but %(gateway)s has %(receipts)s."),
    Status.FAILED: gettext_noop("The ledger says failed, but %(gateway)s has %(receipts)s."),
    Status.REJECTED: gettext_noop("The ledger says rejected, but %(gateway)s has %(receipts)s."),
    Status.EXPIRED: gettext_noop("The ledger says expired, but %(gateway)s has %(receipts)s."),
    Status.WITHDRAWN: gettext_noop("The ledger says withdrawn, but %(gateway)s has %(receipts)s."),
}


def _of_refund(refund: Refund, text: str) -> Difference:
    return Difference(order_id=refund.order_id, refund_id=refund.pk, text=text)


def _sum(receipts: Collection[Receipt]) -> str:
    return " and ".join(
        f"{display_amount(each.amount, each.currency)} ({each.reference})" for each in receipts
    )


def against_gateway(
    gateway: str, receipts: Collection[Receipt], *, since: datetime, read_at: datetime
) -> Iterator[Difference]:
    """A row that has moved since the books were read is left for the next comparison."""
    ledger = Refund.objects.select_related("order")
    rows = ledger.filter(gateway__in=[gateway, MANUAL], created_at__gte=since).in_bulk()
    # For one that finance made at the gateway by hand, or whose key has been deleted there.
    by_reference = {row.reference: key for key, row in rows.items()}
    by_key: dict[UUID, list[Receipt]] = defaultdict(list)
    outside: list[Receipt] = []
    for receipt in receipts:
        owner = receipt.key or by_reference.get(receipt.reference)
        (by_key[owner] if owner else outside).append(receipt)
    rows |= ledger.in_bulk(by_key.keys() - rows.keys())
    for key, refund in rows.items():
        its_own = by_key.get(key, [])
        if refund.moved_at < read_at and (text := _compare(gateway, refund, its_own)):
            yield _of_refund(
                refund, text % {"gateway": gateway.title(), "receipts": _sum(_unfailed(its_own))}
            )
    for key in by_key.keys() - rows.keys():
        if live := _unfailed(by_key[key]):
            text = gettext_noop(
                "%(gateway)s has %(receipts)s under the key %(key)s, which is not in this ledger. "
                "It has already been paid. Find its order at the gateway, and add it to the order's "
                "refunded amount, or it can be refunded again."
            ) % {"gateway": gateway.title(), "receipts": _sum(live), "key": key}
            yield Difference(order=order_of(live[0]), text=text)  # New requests on it are then flagged.
    yield from _made_outside(gateway, _unfailed(outside))


def _unfailed(receipts: Collection[Receipt]) -> list[Receipt]:
    return [receipt for receipt in receipts if receipt.state != "failed"]


def _compare(gateway: str, refund: Refund, receipts: list[Receipt]) -> str:
    """The sentence for what differs, if anything does, with its values still to be filled in."""
    live = _unfailed(receipts)
    if len(live) > 1:
        return gettext_noop("%(gateway)s has paid it more than once: %(receipts)s.")
    if live and refund.status not in SENT:
        return _NOT_SENT[refund.status]
    if live and (live[0].amount, live[0].currency) != (refund.amount, refund.currency):
        return gettext_noop("%(gateway)s has another amount: %(receipts)s.")
    if refund.gateway != gateway:
        return _compare_by_hand(refund, receipts)
    if refund.status == Status.PAID and not receipts:
        return gettext_noop("The ledger says paid, but %(gateway)s has no record of it.")
    is_behind = (
        not live if refund.status == Status.PAID else any(each.state != "pending" for each in receipts)
    )
    if is_behind:  # A webhook was missed, and a look-up mends that.
        ask_gateway_now(refund)
    return ""


def _compare_by_hand(refund: Refund, receipts: list[Receipt]) -> str:
    live = _unfailed(receipts)
    if live and refund.is_to_pay:
        return gettext_noop(
            "%(gateway)s has paid this: %(receipts)s. Do not pay it again. Record that reference."
        )
    if live and refund.reference != live[0].reference:
        return gettext_noop("It was recorded as paid by hand, but %(gateway)s has %(receipts)s too.")
    if (
        refund.status == Status.PAID
        and not live
        and any(each.reference == refund.reference for each in receipts)
    ):
        return gettext_noop("It was recorded as paid by hand, but it has since failed at %(gateway)s.")
    return ""


def _made_outside(gateway: str, receipts: list[Receipt]) -> Iterator[Difference]:
    """Refunds made in the gateway's own dashboard leave an order's balance too high until it is imported."""
    by_payment: dict[str, list[Receipt]] = defaultdict(list)
    for receipt in receipts:
        for payment_ref in filter(None, receipt.payment_refs):
            by_payment[payment_ref].append(receipt)
    refs = list(by_payment)
    for start in range(0, len(refs), BATCH):
        orders = Order.objects.filter(payment_ref__in=refs[start : start + BATCH])
        for order in orders.prefetch_related("refunds"):
            ledger, outside = order.refunds.all(), by_payment[order.payment_ref]
            if (amount := sum(each.amount for each in outside)) > refunded_elsewhere(order, ledger):
                ours = sum(row.amount for row in gone_out(ledger))
                in_all = display_amount(amount + ours, order.currency)
                text = gettext_noop(
                    "%(gateway)s has %(receipts)s from outside Switchboard. "
                    "Set the order's refunded amount to %(amount)s, which is all that has gone out."
                ) % {"gateway": gateway.title(), "receipts": _sum(outside), "amount": in_all}
                yield Difference(order_id=order.pk, text=text)


def over_refunded(since: datetime) -> Iterator[Difference]:
    recent = Refund.objects.filter(order=OuterRef("pk"), status__in=SENT, created_at__gte=since)
    for order in Order.objects.filter(Exists(recent)).prefetch_related("refunds").iterator(BATCH):
        sent = [row for row in order.refunds.all() if row.status in SENT]
        if sent and (total := spoken_for(order, sent)) > order.total:
            refunded = display_amount(total, order.currency)
            yield _of_refund(
                sent[-1],
                gettext_noop("With the shop's own, refunds come to %(refunded)s of %(total)s.")
                % {"refunded": refunded, "total": order.total_text},
            )
