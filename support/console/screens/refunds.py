from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Case, Q, QuerySet, Value, When
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy, pgettext_lazy

from agents_app.runtime.values import Kind
from support.approvals.authority import DECIDE, objection, standing_first_approver
from support.approvals.models import Approval
from support.conversations.models import Conversation, Owner
from support.core.money import display_amount, plain_amount
from support.orders.models import Order
from support.refunds.actions import may_settle_by_hand
from support.refunds.balance import counted, refunded_elsewhere
from support.refunds.decisions import other_refunds, stakes_of
from support.refunds.gateways import gateways_set_up
from support.refunds.models import MANUAL, Difference, Reconciliation, Refund, RefundSettings, Status
from support.refunds.reconciling import WINDOW, stuck_refunds

from .changes import change_pane, changes_in
from .frame import LIST_ROWS, REFUND_WORK, Screen, frame, listing, require, thread

RAISE = "refunds.raise_refund"
SEE_LEDGER = "refunds.view_refund"
EARLIER_REFUNDS = 10
PHOTOS_SHOWN = 8
EXPIRES_SOON = timedelta(days=1)
DIFFERENCES_SHOWN = 200

_TABS: dict[str, tuple[Any, Q]] = {
    "waiting": (pgettext_lazy("refund", "Waiting"), REFUND_WORK["waiting"]),
    "to-pay": (gettext_lazy("To pay"), REFUND_WORK["to-pay"]),
    "failed": (pgettext_lazy("change", "Failed"), REFUND_WORK["failed"]),
    "done": (pgettext_lazy("refund", "Decided"), ~Q(status=Status.FLAGGED)),
}


def approvals(user: User, tab: str, pk: UUID | None = None) -> Screen:
    require(user, DECIDE)
    if tab not in _TABS:
        raise Http404
    refunds = Refund.objects.select_related("order__customer", "approval")
    rows = _merged(user, tab, refunds.filter(_TABS[tab][1]), changes_in(tab))
    context = frame(user, "approvals", pk)
    context |= listing(_TABS, tab, context["approval_counts"], rows)
    context["is_paused"] = RefundSettings.current().is_paused
    if pk is None:
        if context["rows"] and tab != "done":
            context["first_url"] = reverse("console:approvals", args=[tab, context["rows"][0].pk])
        return Screen("console/approvals.html", ("refunds",), context)
    people = ("conversation__customer", "raised_by", "approval__first_approver", "approval__decided_by")
    if (refund := refunds.select_related(*people).filter(pk=pk).first()) is None:
        if (pane := change_pane(pk)) is None:
            raise Http404
        return Screen("console/approvals.html", ("refunds", "change", "other_changes"), context | pane)
    others = other_refunds(refund)
    context |= thread(refund.conversation) | _order_pane(refund.order, others, refund)
    context |= {"refund": refund, "approval": refund.approval, "may_settle": may_settle_by_hand(refund)}
    if refund.status == Status.FLAGGED and refund.approval:
        context |= _standing(refund.approval, refund.order, others, user)
    context["photos"] = _photos(refund.conversation)
    return Screen("console/approvals.html", ("refunds", "request", "order"), context)


def _merged(user: User, tab: str, *kinds: QuerySet[Any]) -> list[Any]:
    """Enough of each kind to fill the list, in the list's order."""
    order: list[Any] = ["-created_at" if tab == "done" else "created_at"]
    if tab == "waiting":
        kinds = tuple(rows.annotate(urgency=_urgency(user)) for rows in kinds)
        order.insert(0, Case(When(urgency="", then=1), default=0))
    found = [row for rows in kinds for row in rows.order_by(*order)[: LIST_ROWS + 1]]
    return sorted(
        found, key=lambda row: (not getattr(row, "urgency", ""), row.created_at), reverse=tab == "done"
    )


def _photos(conversation: Conversation) -> list[Any]:
    """The latest, however far up the chat they are."""
    messages = conversation.events.filter(kind=Kind.CUSTOMER, data__has_key="photos").order_by("-seq")
    return [photo for message in messages[:PHOTOS_SHOWN] for photo in message.data["photos"]][:PHOTOS_SHOWN]


def _urgency(user: User) -> Case:
    """Why a request goes ahead of older ones."""
    return Case(
        When(approval__expires_at__lte=timezone.now() + EXPIRES_SOON, then=Value(gettext("Expires soon"))),
        When(conversation__owner=Owner.QUEUE, then=Value(gettext("Customer waiting"))),
        When(
            ~Q(approval__first_approver=user),
            approval__first_approver__isnull=False,
            then=Value(gettext("1 of 2")),
        ),
        default=Value(""),
    )


def _standing(approval: Approval, order: Order, others: list[Refund], user: User) -> dict[str, Any]:
    stakes = stakes_of(order, others, approval.amount)
    return {
        "needs_two": stakes.needs_two,
        "first_approver": standing_first_approver(approval),
        "objection": objection(approval, approval.amount, stakes, user),
    }


def _order_pane(order: Order, others: list[Refund], refund: Refund | None = None) -> dict[str, Any]:
    elsewhere = refunded_elsewhere(order, [*others, refund] if refund else others)
    left = max(0, order.total - elsewhere - counted(others))
    earlier = Refund.objects.filter(order__customer=order.customer_id).exclude(
        pk__in=[refund.pk] if refund else []
    )
    return {
        "order": order,
        "differences": order.differences.all(),
        "lines": order.items.splitlines(),
        "left": display_amount(left, order.currency),
        "elsewhere": elsewhere and display_amount(elsewhere, order.currency),
        "earlier": earlier.select_related("order").order_by("-created_at")[:EARLIER_REFUNDS],
    }


def new_refund(user: User, pk: int, conversation_id: UUID | None = None) -> Screen:
    require(user, RAISE)
    order = get_object_or_404(Order.objects.select_related("customer"), pk=pk)
    ledger = list(order.refunds.order_by("created_at"))
    context = frame(user, "ledger", pk) | _order_pane(order, ledger)
    if failed := next((row for row in ledger if row.needs_follow_up), None):
        context |= {"failed": failed, "amount": plain_amount(failed.amount, failed.currency)}
    context |= {"key": uuid4(), "has_gateway": settings.REFUND_GATEWAY != MANUAL}
    if conversation_id:
        context |= thread(
            get_object_or_404(Conversation.objects.select_related("customer"), pk=conversation_id)
        )
    return Screen("console/new_refund.html", ("order",), context)


def ledger(user: User) -> Screen:
    require(user, SEE_LEDGER)
    stuck = list(stuck_refunds().select_related("order").order_by("moved_at")[: LIST_ROWS + 1])
    found = Difference.objects.select_related("order", "refund__order").order_by("is_noted", "pk")
    differences = list(found[: DIFFERENCES_SHOWN + 1])
    comparison, today = Reconciliation.objects.first() or Reconciliation(), timezone.now().date()
    context = frame(user, "ledger", None) | {
        "stuck": stuck[:LIST_ROWS],
        "has_more": len(stuck) > LIST_ROWS,
        "is_paused": RefundSettings.current().is_paused,
        "comparison": comparison,
        "differences": differences[:DIFFERENCES_SHOWN],
        "has_more_differences": len(differences) > DIFFERENCES_SHOWN,
        "gateways": gettext(" and ").join(name.title() for name in gateways_set_up()),
        "window_days": WINDOW.days,
        "first": today.replace(day=1),
        "last": today,
    }
    return Screen("console/ledger.html", ("reconciliation",), context)
