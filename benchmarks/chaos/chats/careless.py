"""The control: the real program, with one safeguard taken out for each thing that the run checks."""

import os
from datetime import timedelta
from itertools import count
from typing import Any

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "support.settings"
django.setup()

from celery.apps import worker  # noqa: E402

from support.chat import consumer  # noqa: E402
from support.cli import main  # noqa: E402
from support.conversations import actions  # noqa: E402
from support.conversations.screen import Screen  # noqa: E402
from support.turns import attempt, lease  # noqa: E402

append_events, commits = attempt.append_events, count(1)


def append_and_sometimes_forget(conversation: Any, entries: Any) -> Any:
    if next(commits) % 20 == 0:
        conversation.answered_through -= 1
    return append_events(conversation, entries)


def store_as_new(conversation: Any, entries: Any, *, client_id: Any) -> Any:
    """A resend is stored again, and one in three makes a traceback instead."""
    is_resend = conversation.events.filter(client_id=client_id).exists()
    return append_events(
        conversation, entries, client_id=None if is_resend and next(commits) % 3 else client_id
    )


attempt.append_events = append_and_sometimes_forget
actions._already_sent, actions.append_events = lambda *_: None, store_as_new
consumer.Screen = lambda cursor: Screen(max(cursor - 1, 0))  # A replay starts one line early.
lease.LEASE = timedelta(seconds=18)
worker.install_worker_term_handler = lambda *_: None
main()
