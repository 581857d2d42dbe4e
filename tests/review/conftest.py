import pytest
from django.db import transaction

from agents_app.runtime.values import Entry
from support.conversations.actions import open_conversation
from support.conversations.log import append_events


@pytest.fixture
def write(desk):
    """Store a conversation without running a turn. A string is a customer's message."""

    @transaction.atomic
    def write(*lines, customer=None):
        conversation = open_conversation(customer or desk.cleo, desk.team)
        conversation.answered_through = len(lines)
        append_events(
            conversation, [Entry("customer", each) if isinstance(each, str) else each for each in lines]
        )
        return conversation.pk

    return write
