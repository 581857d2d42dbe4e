"""What a customer is told of the people whom they wait for, or talk to."""

from collections.abc import Collection
from uuid import UUID

from django.conf import settings

from agents_app.definitions.endpoints import model_status
from support.budgets.spending import spent_day
from support.conversations.customer_view import Frame
from support.conversations.mailing import address_of
from support.conversations.models import QUEUE_ORDER, QUEUED, Conversation
from support.desk.hours import next_opening
from support.desk.models import DeskSettings
from support.desk.presence import online


def can_agents_answer(desk: DeskSettings) -> bool:
    return not desk.are_agents_paused and model_status() != "missing" and not spent_day()


def queue_frames(ids: Collection[UUID]) -> dict[UUID, Frame]:
    """For those of these conversations that are queued. The queries are the same for one as for many."""
    desk = DeskSettings.current()
    opening, have_agents = next_opening(desk), can_agents_answer(desk)
    shared = {
        "opens_at": opening.isoformat() if opening else None,
        "is_staffed": online().exists(),
    }
    queue = Conversation.objects.filter(QUEUED).order_by(*QUEUE_ORDER).values_list("pk", "needs_a_person")
    return {
        pk: {
            "type": "queue",
            "place": place,
            "can_leave": have_agents and not must_stay,
            **shared,
        }
        for place, (pk, must_stay) in enumerate(queue, 1)
        if pk in ids
    }


def contact_frame(conversation_id: UUID) -> Frame:
    conversation = Conversation.objects.select_related("customer", "operator").get(pk=conversation_id)
    email = "off"
    if settings.DEFAULT_FROM_EMAIL and DeskSettings.current().emails_customers:
        email = "known" if address_of(conversation) else "wanted"
    # Only a first name: a log-in name is not for customers.
    operator = conversation.operator.first_name if conversation.operator else ""
    return {"type": "contact", "operator": operator, "email": email}
