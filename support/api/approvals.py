from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Router
from pydantic import BaseModel, Field

from support.approvals.actions import Decision, decide
from support.approvals.authority import DECIDE
from support.approvals.models import Approval
from support.core.money import plain_amount

from .access import ApiRequest, Key
from .schemas import PAGE_SIZE, Id, Input, Limit, Line, Page, Prose, narrowed, one_of, page_of

router = Router(tags=["approvals"], auth=Key("refunds.view_refund"))

ApprovalStatus: Any = one_of(Approval.Status)
Money = Annotated[Decimal, Field(examples=["49.90"])]


class DecisionIn(Input):
    amount: Money | None = Field(default=None, description="Approve this much, up to what was asked for.")
    expected_amount: Money | None = Field(default=None, description="Refuse with 409 unless it is for this.")
    note: Prose = Field(default="", description="For staff only.")
    message: Prose = Field(default="", description="For the customer.")

    def apply(self, approval: Approval, request: ApiRequest, *, approve: bool) -> None:
        decide(approval, Decision(approve, **dict(self)), by=request.auth.account)


NO_BODY = DecisionIn()


class ChangeOut(BaseModel):
    id: UUID
    tool: str
    title: str
    status: str
    arguments: dict[str, Any]
    request: dict[str, Any] = Field(description="What is sent once it is approved, less the secret headers.")
    result: dict[str, Any]
    problem: str


class ApprovalOut(BaseModel):
    id: int
    kind: str = Field(examples=["refund", "change"])
    title: str
    status: ApprovalStatus
    conversation: UUID
    amount: str | None = Field(description="Null, like `asked` and `currency`, for a kind that has none.")
    asked: str | None
    currency: str | None
    reasons: list[str] = Field(description="Why it needs a person.")
    approvers: list[str] = Field(description="Whose approval stands. One of two may, while it waits.")
    decided_by: str | None
    note: str
    refund: UUID | None
    change: ChangeOut | None = Field(description="The call of a tool that it is about.")
    created_at: datetime
    decided_at: datetime | None
    expires_at: datetime


_QUEUE = Approval.objects.select_related("first_approver", "decided_by", "refund", "change")


@router.get("", response=Page[ApprovalOut])
def list_approvals(
    request: ApiRequest,
    status: ApprovalStatus | None = None,
    kind: Line = "",
    conversation: UUID | None = None,
    after: Id = 0,
    limit: Limit = PAGE_SIZE,
) -> Any:
    """Requests of every kind, oldest first."""
    approvals = narrowed(_QUEUE, status=status, kind=kind, conversation=conversation, pk__gt=after)
    return page_of(request, approvals.order_by("pk"), limit, cursor="pk", present=_present)


@router.get("/{int:id}", response=ApprovalOut)
def read_approval(request: ApiRequest, id: Id) -> Any:
    """One request, and who has decided it."""
    return _present(get_object_or_404(_QUEUE, pk=id))


@router.post("/{int:id}/approve", response=ApprovalOut, auth=Key(DECIDE))
def approve(request: ApiRequest, id: Id, body: DecisionIn = NO_BODY) -> Any:
    """409 if it no longer waits. 422 if it needs two people, or is past the account's limit."""
    body.apply(get_object_or_404(Approval, pk=id), request, approve=True)
    return read_approval(request, id)


@router.post("/{int:id}/reject", response=ApprovalOut, auth=Key(DECIDE))
def reject(request: ApiRequest, id: Id, body: DecisionIn = NO_BODY) -> Any:
    """409 if it no longer waits."""
    body.apply(get_object_or_404(Approval, pk=id), request, approve=False)
    return read_approval(request, id)


def _present(approval: Approval) -> dict[str, Any]:
    currency = approval.currency if approval.has_amount else None
    refund, change = getattr(approval, "refund", None), getattr(approval, "change", None)
    title = change.title_in("en") if change else approval.title
    return vars(approval) | {
        "title": title,
        "conversation": approval.conversation_id,
        "amount": currency and approval.plain_amount,
        "asked": currency and plain_amount(approval.asked, currency),
        "currency": currency,
        "approvers": [user.username for user in approval.approvers],
        "decided_by": approval.decided_by and approval.decided_by.username,
        "refund": refund and refund.pk,
        "change": change and vars(change) | {"title": title},
    }
