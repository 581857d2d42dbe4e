"""Fill an install for benchmarks.records, and print a superuser's session."""

import sys
from datetime import timedelta
from uuid import uuid4

from benchmarks.seed import BATCH  # Sets Django up.

# isort: split
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.utils import timezone

from agents_app.definitions.models import Team
from agents_app.definitions.secrets import encrypt
from support.accounts.models import AuditEntry
from support.conversations.models import Conversation, Customer, Event
from support.webhooks.actions import new_secret
from support.webhooks.models import Endpoint

ACTIONS = ("refund.approved", "refund.paid", "conversation.taken_over", "conversation.resolved")


def fill_log(count: int) -> None:
    now = timezone.now()
    for start in range(0, count, BATCH):
        AuditEntry.objects.bulk_create(
            AuditEntry(
                at=now - timedelta(seconds=30 * (count - number)),
                action=ACTIONS[number % len(ACTIONS)] if number % 10_000 else "apikey.created",
                subject=f"refund {uuid4()}",
                details={"order": f"ORD-{number:08}", "amount": "49.90 USD"},
            )
            for number in range(start, min(start + BATCH, count))
        )


def owe_webhooks(conversations: int, lines: int, url: str) -> None:
    Endpoint.objects.create(name="Counter", url=url, secret=encrypt(new_secret()), events=["message.sent"])
    about = {"customer": Customer.objects.create(), "team": Team.objects.get(), "last_seq": lines}
    Event.objects.bulk_create(
        Event(conversation=chat, seq=seq, kind="agent", text="Your order ships **tomorrow**.")
        for chat in Conversation.objects.bulk_create(Conversation(**about) for _ in range(conversations))
        for seq in range(1, lines + 1)
    )


if __name__ == "__main__":
    fill_log(int(sys.argv[1]))
    owe_webhooks(int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    (client := Client()).force_login(User.objects.create_superuser("auditor"))
    print(client.cookies["sessionid"].value)
