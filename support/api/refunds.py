from datetime import datetime
from decimal import Decimal
from typing import Any, Literal
from uuid import UUID

from django.db.models import Q
from django.shortcuts import get_object_or_404
from ninja import Router
from pydantic import BaseModel, Field

from support.approvals.actions import Decision, decide
from support.core.errors import Conflict
from support.core.money import plain_amount
from support.refunds.models import Refund, Status

from .access import ApiRequest, require
from .schemas import Input, Line, Page, page_of

router = Router(tags=["refunds"])


class RefundOut(BaseModel):
    id: UUID
    order: str
    amount: str
    currency: str
    status: Status
    conversation: UUID
    reason: str
    reference: str
    created_at: datetime


class DecisionIn(Input):
    amount: Decimal | None = Field(default=None, description="Approve only this much.")
    expected_amount: Decimal | None = Field(
        default=None, description="Refuse with 409 unless the refund is for this."
    )
    note: str = Field(default="", description="For staff only.")


_NO_BODY = DecisionIn()


@router.get("", response=Page[RefundOut])
def list_refunds(
    request: ApiRequest, order: Line = "", status: Status | Literal[""] = "", after: UUID | None = None
) -> Any:
    """The ledger, oldest first."""
    require(request, "refunds.view_refund")
    refunds = Refund.objects.select_related("order").order_by("created_at", "pk")
    if order:
        refunds = refunds.filter(order__number=order)
    if status:
        refunds = refunds.filter(status=status)
    if after:
        at = get_object_or_404(Refund, pk=after).created_at
        refunds = refunds.filter(Q(created_at__gt=at) | Q(created_at=at, pk__gt=after))
    return page_of(request, refunds, cursor="pk", present=_present)


@router.post("/{uuid:id}/approve", response=RefundOut)
def approve(request: ApiRequest, id: UUID, body: DecisionIn = _NO_BODY) -> Any:
    """Approve a flagged refund. 409 if it is already decided, or not for `expected_amount`."""
    return _decide(request, id, Decision(True, **dict(body)))


@router.post("/{uuid:id}/reject", response=RefundOut)
def reject(request: ApiRequest, id: UUID, body: DecisionIn = _NO_BODY) -> Any:
    """Reject a flagged refund. 409 if it is already decided, or not for `expected_amount`."""
    return _decide(request, id, Decision(False, **dict(body)))


def _decide(request: ApiRequest, pk: UUID, decision: Decision) -> dict[str, Any]:
    require(request, "approvals.decide_approval")
    refund = get_object_or_404(Refund, pk=pk)
    if refund.approval is None:
        raise Conflict("The policy has already approved this refund.")
    decide(refund.approval, decision, by=request.auth.account)
    refund.refresh_from_db()
    return _present(refund)


def _present(refund: Refund) -> dict[str, Any]:
    return vars(refund) | {
        "order": refund.order.number,
        "amount": plain_amount(refund.amount, refund.currency),
        "conversation": refund.conversation_id,
    }
