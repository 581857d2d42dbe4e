from django.contrib.auth.models import User
from django.db import IntegrityError

from support.conversations.models import Conversation, Priority
from support.desk.models import Presence
from support.desk.presence import note_presence
from support.dispatch.assignment import assign_next
from tests.helpers.desk import browser_of, staff
from tests.helpers.queue import act, change, configure, queued, row, swept
from tests.refunds.ledger import ago


def owners(*chats):
    return [row(chat).operator and row(chat).operator.first_name for chat in chats]


def test_nothing_is_assigned_by_default(desk):
    note_presence(desk.olga)
    chat = queued(desk)
    swept()
    assert owners(chat) == [None]


def test_each_goes_to_the_least_busy_and_the_rest_wait_for_a_free_place(desk):
    own = queued(desk)
    act(desk.olga, own, "take-over")
    configure(assigns=True, max_assigned=2)
    note_presence(desk.olga), note_presence(desk.omar)
    chats = [queued(desk) for _ in range(5)]
    assert owners(*chats) == ["Omar", "Olga", "Omar", None, None]
    assert "Omar has joined the conversation." in [event.text for event in row(chats[0]).events.all()]
    change(chats[4], priority=Priority.HIGH)
    act(desk.olga, own, "resolve")
    swept()
    assert owners(*chats[3:]) == [None, "Olga"]


def test_nobody_who_is_away_gone_logged_out_disabled_or_no_operator_is_given_one(desk):
    configure(assigns=True)
    away, gone, out, disabled = (staff(name, "operator") for name in ("Away", "Gone", "Out", "Disabled"))
    for user in (gone, out, disabled, desk.edda):
        note_presence(user)
    browser_of(away).post("/console/away/", {"away": "yes"})
    Presence.objects.filter(user=gone).update(seen_at=ago(minutes=1))
    browser_of(out).post("/logout/")
    User.objects.filter(pk=disabled.pk).update(is_active=False)
    chat = queued(desk)
    assert owners(chat) == [None]
    browser_of(away).post("/console/away/", {"away": "no"})
    swept()
    assert owners(chat) == ["Away"]


def test_two_workers_assign_one_conversation_once(desk, run):
    chat = queued(desk)
    configure(assigns=True)
    note_presence(desk.olga)
    try:
        run(assign_next, assign_next, pause_after="support.dispatch.assignment.lock_conversation")
    except IntegrityError:  # Both wrote the same line.
        assert not run.is_safe
    else:
        assert run.is_safe
    assert Conversation.objects.get().events.filter(kind="takeover").count() == 1
    assert owners(chat) == ["Olga"]
