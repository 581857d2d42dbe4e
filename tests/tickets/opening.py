"""Open tickets as the agents' tool does, in a conversation that no agent answers."""

from uuid import uuid4

from django.db import transaction

from agents_app.runtime.values import Entry, Kind
from support.conversations.actions import open_conversation, post_customer_message
from support.conversations.log import append_events, lock_conversation
from support.conversations.models import Conversation, Owner
from support.tickets.actions import open_ticket


def new_chat(desk):
    conversation = open_conversation(desk.cleo, desk.team)
    Conversation.objects.filter(pk=conversation.pk).update(owner=Owner.QUEUE)
    return conversation.pk


def write(chat, text="Hello"):
    return post_customer_message(chat, text, uuid4()).seq


@transaction.atomic
def leave_task(chat, summary, priority="normal", request_seq=1):
    conversation = lock_conversation(chat)
    call = {"tool": "open_ticket", "arguments": {"summary": summary}, "result": {}}
    append_events(conversation, [Entry(Kind.TOOL, "", "Orders", call)])
    return open_ticket(conversation, summary, priority, author="Orders", request_seq=request_seq)


def add_ticket(desk, summary, priority="normal"):
    return leave_task(new_chat(desk), summary, priority)[0]
