"""The types of event that an endpoint can ask for."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from agents_app.runtime.values import Kind
from support.conversations.customer_view import READ_AS_MESSAGES
from support.conversations.models import Event

TEST = "webhook.test"


class Topic(models.TextChoices):
    RECEIVED = "message.received", _("The customer wrote.")
    SENT = "message.sent", _("An agent, an operator or the desk wrote to the customer.")
    REVISED = "message.revised", _("Staff corrected or redacted a message.")
    STARTED = "conversation.started", _("A conversation got its first line.")
    ESCALATED = "conversation.escalated", _("A conversation is waiting for a person.")
    TAKEN_OVER = "conversation.taken_over", _("An operator took a conversation.")
    HANDED_BACK = "conversation.handed_back", _("A conversation went back to the agents.")
    RESOLVED = "conversation.resolved", _("A conversation was resolved.")
    RATED = "conversation.rated", _("The customer rated a conversation.")
    REFUND = "refund.updated", _("A refund was requested, decided or paid, or it failed.")
    CHANGE = "change.updated", _("A change by a tool was requested, decided or made, or it failed.")
    REQUESTED = "approval.requested", _("A request needs a decision.")
    CLOSED = "approval.closed", _("A request was decided or withdrawn, or it expired.")


FOR_STAFF_CHAT = (Topic.ESCALATED, Topic.REQUESTED, Topic.CLOSED)

_BY_KIND: dict[str, Topic] = {
    Kind.REVISION: Topic.REVISED,
    Kind.ESCALATION: Topic.ESCALATED,
    Kind.TAKEOVER: Topic.TAKEN_OVER,
    Kind.HANDBACK: Topic.HANDED_BACK,
    Kind.LEFT_QUEUE: Topic.HANDED_BACK,
    Kind.RESOLUTION: Topic.RESOLVED,
    Kind.RATING: Topic.RATED,
    Kind.REFUND: Topic.REFUND,
    Kind.CHANGE: Topic.CHANGE,
}


def topics_of(event: Event) -> list[Topic]:
    """Beyond a conversation's start, nothing is told of a line that its customer may not see.

    It renders nothing, since it runs while a batch of conversations is locked.
    """
    topics = [Topic.STARTED] if event.seq == 1 else []
    if event.kind in READ_AS_MESSAGES:
        topics.append(Topic.RECEIVED if event.kind == Kind.CUSTOMER else Topic.SENT)
    is_of_a_note = event.kind == Kind.REVISION and event.data["message_kind"] not in Event.MESSAGE_KINDS
    if event.kind in _BY_KIND and not is_of_a_note:
        topics.append(_BY_KIND[event.kind])
    return topics
