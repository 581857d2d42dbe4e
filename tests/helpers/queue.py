"""Put conversations before people, and look at them."""

from support.conversations.models import Conversation
from support.conversations.wishes import request_person
from support.desk.models import DeskSettings
from tests.helpers.desk import sweep

from .desk import browser_of, settle


def queued(desk, text="Hello?", customer=None):
    """A chat that waits for a person, with this message unanswered."""
    chat = desk.chat(customer=customer)
    request_person(chat.id)
    chat.post(text)
    settle()
    return chat


def row(chat):
    return Conversation.objects.get(pk=chat.id)


def change(chat, **fields):
    Conversation.objects.filter(pk=chat.id).update(**fields)


def configure(**fields):
    return DeskSettings.objects.update_or_create(fields, pk=1)[0]


def act(user, chat, verb, **fields):
    """Use one of the console's forms, and return what it answers."""
    response = browser_of(user).post(
        f"/console/conversations/{chat.id}/{verb}/", {"seen_through": 999} | fields
    )
    assert response.status_code == 200
    return response.text


def swept():
    sweep()
    settle()
