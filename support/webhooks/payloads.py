"""A delivery's body, made when it is sent. The signed kind holds nothing that is for staff only."""

import json
from typing import Any

from support.approvals.models import Approval
from support.conversations.customer_view import customer_line
from support.conversations.models import Conversation

from .models import Delivery
from .slack import notice_of
from .topics import Topic

WITH_SUBJECTS = Delivery.objects.select_related(
    "endpoint",
    "event__conversation__customer",
    "approval__conversation__customer",
    "approval__decided_by",
    "approval__refund__order",
    "approval__change",
)


def body_of(delivery: Delivery) -> str:
    payload = _signed(delivery) if delivery.endpoint.is_signed else {"text": notice_of(delivery)}
    return json.dumps(payload, ensure_ascii=False)


def _signed(delivery: Delivery) -> dict[str, Any]:
    at, data = delivery.created_at, {}
    if event := delivery.event:
        at, data = event.at, _about(event.conversation)
        if delivery.topic != Topic.STARTED:
            data["event"] = customer_line(event)
    elif approval := delivery.approval:
        at = (delivery.topic == Topic.CLOSED and approval.decided_at) or approval.created_at
        data = _about(approval.conversation) | {"approval": _approval(approval)}
    return {"type": delivery.topic, "timestamp": at.isoformat(), "data": data}


def _about(conversation: Conversation) -> dict[str, Any]:
    return {
        "conversation": {
            "id": str(conversation.pk),
            "channel": conversation.channel,
            "thread": conversation.thread,
        },
        "customer": {"id": conversation.customer_id, "external_id": conversation.customer.external_id},
    }


def _approval(approval: Approval) -> dict[str, Any]:
    return {
        "id": approval.pk,
        "kind": approval.kind,
        "status": approval.status,
        "amount": approval.plain_amount if approval.has_amount else None,
        "currency": approval.currency or None,
    }
