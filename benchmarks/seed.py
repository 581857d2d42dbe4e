"""Fill the environment's install with rows. Prints a staff session, the long chat's id and a refund's."""

import os
import sys
from datetime import timedelta
from decimal import Decimal

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "support.settings"
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.db.models import F  # noqa: E402
from django.test import Client  # noqa: E402
from django.utils import timezone  # noqa: E402

from agents_app.definitions.models import Team  # noqa: E402
from support.conversations.models import Conversation, Customer, Event, Tag  # noqa: E402
from support.desk.models import DeskSettings  # noqa: E402
from support.orders.models import Order  # noqa: E402
from support.refunds.models import Refund  # noqa: E402
from support.refunds.requests import request_refund  # noqa: E402
from support.review.sweeping import catch_up  # noqa: E402

BATCH = 5000
TEXT = "Thanks for waiting. Your order **ORD-1** left our warehouse yesterday, and should arrive on Friday."


def add_batch(numbers: range, messages: int) -> None:
    """Each customer has an order and a conversation.

    One in ten has a paid refund, another a rule's hit, and one in a hundred a request that waits.
    """
    now, team = timezone.now(), Team.objects.get(slug="shop")
    customers = Customer.objects.bulk_create(Customer(external_id=f"customer-{n}") for n in numbers)
    terms = {"status": "shipped", "currency": "USD", "total": 10_000, "placed_at": now}
    orders = Order.objects.bulk_create(
        Order(number=f"B-{each.pk}", customer=each, **terms) for each in customers
    )
    cursors = dict.fromkeys(("last_seq", "answered_through", "screened_through"), messages)
    chats = Conversation.objects.bulk_create(
        Conversation(customer=each, team=team, updated_at=now - timedelta(minutes=each.pk), **cursors)
        for each in customers
    )
    Event.objects.bulk_create(
        Event(conversation=chat, seq=seq, kind="customer" if seq % 2 else "agent", text=TEXT)
        for chat in chats
        for seq in range(1, messages + 1)
    )
    spread(chats)
    hit = {"rule": "Homework", "stage": "input", "action": "flag", "message": 1}
    Event.objects.filter(conversation__in=chats[1::10], seq=messages).update(kind="guardrail", data=hit)
    Refund.objects.bulk_create(
        Refund(conversation=chat, order=order, request_seq=1, amount=500, currency="USD", status="paid")
        for chat, order in zip(chats[::10], orders[::10], strict=True)
    )
    for order, chat in zip(orders[5::100], chats[5::100], strict=True):
        request_refund(chat, order, Decimal(5), "Broken", request_seq=1)


def spread(chats: list[Conversation]) -> None:
    """Half are resolved, one in twenty waits for a person, and one in ten has a tag."""
    Conversation.objects.filter(pk__in=[chat.pk for chat in chats[1::2]]).update(is_resolved=True)
    waiting = Conversation.objects.filter(pk__in=[chat.pk for chat in chats[2::20]])
    waiting.update(owner="queue", waiting_since=F("updated_at"))
    Tag.objects.get_or_create(name="vip")[0].conversations.add(*chats[4::10])


def main(conversations: int, longest: int) -> None:
    with transaction.atomic():
        DeskSettings.objects.create(pk=1, idle_minutes=None)  # Or the rows would change while they are timed.
        add_batch(range(1), longest)
        refund = Refund.objects.get()
        for start in range(1, conversations, BATCH):
            print(f"{start:,} of {conversations:,} conversations", file=sys.stderr)
            add_batch(range(start, min(start + BATCH, conversations)), 10)
    connection.cursor().execute("ANALYZE")
    catch_up()
    connection.cursor().execute("ANALYZE")
    client = Client()
    client.force_login(User.objects.create_superuser("bench"))
    print(client.cookies["sessionid"].value, refund.conversation_id, refund.pk)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
