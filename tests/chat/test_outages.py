"""A socket whose database or client goes away at an awkward moment."""

import logging
from unittest.mock import patch

from django.db import OperationalError
from uvicorn.protocols.utils import ClientDisconnected

from support.chat import consumer
from support.conversations import actions, notices, ownership
from support.core import push
from tests.helpers.services import eventually


def errors(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR]


def test_a_socket_outlives_a_database_error_while_it_fills_a_gap(desk, quick_watch, caplog):
    chat = desk.chat()
    ownership.take_over(chat.id, operator=desk.olga)
    chat.until("status", owner="operator")
    with patch.object(consumer, "_read_after", side_effect=OperationalError) as read:
        with patch.object(notices, "push"):
            actions.post_operator_message(chat.id, "one", operator=desk.olga, seen_through=0)
        actions.post_operator_message(chat.id, "two", operator=desk.olga, seen_through=0)
        eventually(lambda: read.call_count >= 3)  # For the notice, and for the watcher.
    chat.until("message", text="two")
    assert (chat.said_by("operator"), errors(caplog)) == (["one", "two"], [])


def test_a_client_that_drops_as_a_frame_is_sent_is_no_error(desk, caplog):
    chat = desk.chat()
    ownership.take_over(chat.id, operator=desk.olga)
    chat.until("status", owner="operator")
    with patch.object(consumer.ChatConsumer, "send", side_effect=ClientDisconnected):
        actions.post_operator_message(chat.id, "one", operator=desk.olga, seen_through=0)
        eventually(lambda: chat.socket.close_code)
    assert (notices.group_of(chat.id) in push._listeners, errors(caplog)) == (False, [])
