from datetime import datetime
from typing import Any, Literal
from uuid import UUID

import ninja
from django.db.models import Q
from django.shortcuts import get_object_or_404
from ninja import Router
from pydantic import BaseModel, Field

from support.approvals.authority import DECIDE
from support.core.errors import Conflict, Refused
from support.core.money import plain_amount
from support.orders.models import Order
from support.refunds.models import Refund, Status
from support.refunds.requests import raise_refund

from .access import ApiRequest, Key
from .approvals import NO_BODY, DecisionIn, Money
from .schemas import PAGE_SIZE, Input, Limit, Line, Page, Prose, narrowed, page_of

router = Router(tags=["refunds"], auth=Key("refunds.view_refund"))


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


class RefundIn(Input):
    id: UUID = Field(description="Yours to choose. The same `id` again is the same refund.")
    order: Line
    amount: Money
    reason: Prose
    conversation: UUID | None = Field(None, description="By default, the customer's latest.")


_LEDGER = Refund.objects.select_related("order", "approval__first_approver", "approval__decided_by")


@router.get("", response=Page[RefundOut])
def list_refunds(
    request: ApiRequest,
    order: Line = "",
    status: Status | Literal[""] = "",
    conversation: UUID | None = None,
    after: UUID | None = None,
    limit: Limit = PAGE_SIZE,
) -> Any:
    """The ledger, oldest first."""
    refunds = narrowed(_LEDGER, order__number=order, status=status, conversation=conversation)
    if after:
        at = get_object_or_404(Refund, pk=after).created_at
        refunds = refunds.filter(Q(created_at__gt=at) | Q(created_at=at, pk__gt=after))
    return page_of(request, refunds.order_by("created_at", "pk"), limit, cursor="pk", present=_present)


@router.post("", response={201: RefundOut}, auth=Key("refunds.raise_refund"))
def request_refund(request: ApiRequest, body: RefundIn) -> Any:
    """As staff do in the console. The policy approves or flags it, and the customer is told."""
    if (order := Order.objects.filter(number=body.order).first()) is None:
        raise Refused("There is no such order.", code="order_not_found")
    refund = raise_refund(
        order,
        body.amount,
        body.reason,
        by=request.auth.account,
        key=body.id,
        conversation_id=body.conversation,
    )
    return ninja.Status(201, read_refund(request, refund.pk))


@router.get("/{uuid:id}", response=RefundOut)
def read_refund(request: ApiRequest, id: UUID) -> Any:
    """One row of the ledger."""
    return _present(get_object_or_404(_LEDGER, pk=id))


@router.post("/{uuid:id}/approve", response=RefundOut, auth=Key(DECIDE))
def approve_refund(request: ApiRequest, id: UUID, body: DecisionIn = NO_BODY) -> Any:
    """Approve a flagged refund. 409 if it is already decided, or not for `expected_amount`.

    422 if the account may not: a key cannot approve what needs two people, nor past its limit.
    """
    return _decide(request, id, body, approve=True)


@router.post("/{uuid:id}/reject", response=RefundOut, auth=Key(DECIDE))
def reject_refund(request: ApiRequest, id: UUID, body: DecisionIn = NO_BODY) -> Any:
    """Reject a flagged refund. 409 if it is already decided, or not for `expected_amount`."""
    return _decide(request, id, body, approve=False)


def _decide(request: ApiRequest, pk: UUID, body: DecisionIn, *, approve: bool) -> dict[str, Any]:
    refund = get_object_or_404(Refund, pk=pk)
    if refund.approval is None:
        raise Conflict("The policy has already approved this refund.")
    body.apply(refund.approval, request, approve=approve)
    return _present(_LEDGER.get(pk=pk))


def _present(refund: Refund) -> dict[str, Any]:
    return vars(refund) | {
        "order": refund.order.number,
        "amount": plain_amount(refund.amount_on_the_table, refund.currency),
        "flags": refund.approval.reasons if refund.approval else [],
        "approvers": [user.username for user in refund.approval.approvers] if refund.approval else [],
        "conversation": refund.conversation_id,
    }
