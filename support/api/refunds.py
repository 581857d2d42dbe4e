from datetime import datetime
from decimal import Decimal
from typing import Any, Literal
from uuid import UUID

from django.db.models import Q
from django.shortcuts import get_object_or_404
from ninja import Router
from pydantic import BaseModel, Field

from support.approvals.actions import Decision, decide
from support.approvals.authority import DECIDE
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
    flags: list[str] = Field(description="Why it needed a person.")
    approvers: list[str] = Field(
        description="Whose approval stands. One of two may already, while it is flagged."
    )
    gateway: str
    problem: str = Field(description="Why its payout failed, or has had no clear answer.")


class DecisionIn(Input):
    amount: Decimal | None = Field(default=None, description="Approve this much, up to what was asked for.")
    expected_amount: Decimal | None = Field(
        default=None, description="Refuse with 409 unless the refund is for this."
    )
    note: str = Field(default="", description="For staff only.")
    message: str = Field(default="", description="For the customer.")


_NO_BODY = DecisionIn()
_LEDGER = Refund.objects.select_related("order", "approval__first_approver", "approval__decided_by")


@router.get("", response=Page[RefundOut])
def list_refunds(
    request: ApiRequest, order: Line = "", status: Status | Literal[""] = "", after: UUID | None = None
) -> Any:
    """The ledger, oldest first."""
    require(request, "refunds.view_refund")
    refunds = _LEDGER.order_by("created_at", "pk")
    if order:
        refunds = refunds.filter(order__number=order)
    if status:
        refunds = refunds.filter(status=status)
    if after:
        at = get_object_or_404(Refund, pk=after).created_at
        refunds = refunds.filter(Q(created_at__gt=at) | Q(created_at=at, pk__gt=after))
    return page_of(request, refunds, cursor="pk", present=_present)


@router.get("/{uuid:id}", response=RefundOut)
def read_refund(request: ApiRequest, id: UUID) -> Any:
    require(request, "refunds.view_refund")
    return _present(get_object_or_404(_LEDGER, pk=id))


@router.post("/{uuid:id}/approve", response=RefundOut)
def approve(request: ApiRequest, id: UUID, body: DecisionIn = _NO_BODY) -> Any:
    """Approve a flagged refund. 409 if it is already decided, or not for `expected_amount`.

    422 if the account may not: a key cannot approve what needs two people, nor past its limit.
    """
    return _decide(request, id, Decision(True, **dict(body)))


@router.post("/{uuid:id}/reject", response=RefundOut)
def reject(request: ApiRequest, id: UUID, body: DecisionIn = _NO_BODY) -> Any:
    """Reject a flagged refund. 409 if it is already decided, or not for `expected_amount`."""
    return _decide(request, id, Decision(False, **dict(body)))


def _decide(request: ApiRequest, pk: UUID, decision: Decision) -> dict[str, Any]:
    require(request, DECIDE)
    refund = get_object_or_404(Refund, pk=pk)
    if refund.approval is None:
        raise Conflict("The policy has already approved this refund.")
    decide(refund.approval, decision, by=request.auth.account)
    return _present(_LEDGER.get(pk=pk))


def _present(refund: Refund) -> dict[str, Any]:
    return vars(refund) | {
        "order": refund.order.number,
        "amount": plain_amount(refund.amount_on_the_table, refund.currency),
        "flags": refund.approval.reasons if refund.approval else [],
        "approvers": [user.username for user in refund.approval.approvers] if refund.approval else [],
        "conversation": refund.conversation_id,
    }
