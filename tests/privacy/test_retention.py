import re

from django.contrib.auth.models import User

from support.conversations.actions import open_conversation
from support.conversations.models import Conversation, Customer, Event
from support.orders.models import Order
from support.photos.models import Photo, StoredFile
from support.privacy.expiry import Expired
from support.privacy.models import Retention
from support.privacy.retention import apply_retention
from support.privacy.sweeping import wake_due_deletions
from support.refunds.models import Refund
from tests.helpers.admin import submit
from tests.helpers.desk import add_order, browser_of, everything_stored, settle
from tests.refunds.ledger import ago, request
from tests.tickets.opening import add_ticket, new_chat, write

from .planted import MARKER, plant


def sweep():
    wake_due_deletions()
    settle()


def test_a_period_shows_what_it_would_delete_and_spares_what_is_in_use(desk):
    plant(desk)
    flagged, ticket, still_open = request(desk, 800), add_ticket(desk, "Call her"), new_chat(desk)
    write(still_open)
    Conversation.objects.exclude(pk=still_open).update(is_resolved=True)
    Conversation.objects.update(updated_at=ago(days=100))
    Conversation.objects.exclude(customer=desk.cleo).get(tickets__isnull=False).tickets.update(is_done=True)
    Customer.objects.update(created_at=ago(days=100))
    Order.objects.update(placed_at=ago(days=100))
    recent = open_conversation(Customer.objects.create(), desk.team)
    add_order(Customer.objects.get(external_id="nick"), "NEW-1")
    root, periods = browser_of(User.objects.create_superuser("root")), Retention.objects.create(pk=1)

    def save(**days):
        typed = dict.fromkeys(("conversation_days", "photo_days", "order_days"), "") | days
        stored = list(Retention.objects.values())
        page = submit(root, periods, **typed).text
        assert list(Retention.objects.values()) == stored
        submit(root, periods, **typed, confirmed=re.search('name="confirmed" value="(.*?)"', page)[1])
        sweep()
        return list(map(int, re.findall(r"<dd>(\d+)</dd>", page)))

    sweep()
    assert save(conversation_days=101, order_days=101) == [0, 0, 0, 0, 0]
    assert (Conversation.objects.count(), Photo.objects.count()) == (7, 1)

    assert save(photo_days=30) == [0, 1, 0, 0, 0]
    assert (StoredFile.objects.count(), Event.objects.filter(data__has_key="photos").count()) == (0, 0)

    assert save(conversation_days=90, order_days=90) == [3, 0, 1, 3, 3]
    spared = {flagged.conversation_id, ticket.conversation_id, still_open, recent.pk}
    stand_in = Refund.objects.get(amount=700_00).conversation_id
    assert set(Conversation.objects.values_list("pk", flat=True)) == {*spared, stand_in}
    assert {order.number for order in Order.objects.all()} == {"ORD-1", "ORD-2", "Q-1", "Q-2", "NEW-1"}
    assert (Refund.objects.count(), Order.objects.get(number="ORD-1").email) == (3, "cleo@example.com")
    assert MARKER not in everything_stored().lower().replace("quokka.csv", "")  # That goes within the hour.
    assert "Conversations 3" in root.get("/admin/privacy/retention/1/change/").text


def test_a_customer_outlasts_all_that_is_kept_of_theirs(desk):
    visit = Conversation.objects.get(pk=new_chat(desk))
    Conversation.objects.update(customer=(guest := Customer.objects.create()), last_seq=1)
    visit.claims.create(order=Order.objects.get(number="ORD-1"))
    Customer.objects.update(created_at=ago(days=100))
    Order.objects.update(placed_at=ago(days=100))
    Retention.objects.create(pk=1, conversation_days=90, order_days=90)
    apply_retention()
    assert list(Order.objects.values_list("number", "customer__external_id")) == [("ORD-1", "cleo")]

    # As if it had expired just after the run's step for conversations.
    Conversation.objects.update(is_resolved=True, updated_at=ago(days=100))
    assert guest in Expired(Retention.objects.get()).customers()
    assert guest not in Expired(Retention.objects.get()).customers_with_nothing_left()
