"""What the socket does beside messages."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.translation import gettext

from support.chat.waiting import queue_frames
from support.conversations import actions, notices, ownership, wishes
from support.conversations.markup import draft_html
from support.conversations.models import Conversation, Priority
from support.conversations.pausing import set_agents_paused
from support.conversations.text import speaking
from support.core import limits
from support.desk.models import DeskSettings, Holiday
from support.desk.presence import note_presence
from tests.helpers.provider import answer
from tests.photos.pictures import send


def tell(chat, kind, **fields):
    chat.socket.send(json.dumps({"type": kind, **fields}))


def handled(chat):
    tell(chat, "ping")
    chat.until("pong")


def test_c4_a_queued_customer_follows_their_place_and_can_go_back(desk, model, quick_watch):
    first, second, plain = desk.chat(), desk.connect(desk.chat().id, "&with=queue"), desk.chat()
    for chat in (first, second, plain):
        tell(chat, "person")
        chat.until("status", owner="queue")
    second.until("queue", place=2, opens_at=None, is_staffed=False, can_leave=True)
    Conversation.objects.filter(pk=plain.id).update(priority=Priority.URGENT)
    second.until("queue", place=3)
    note_presence(desk.olga)
    ownership.take_over(first.id, operator=desk.olga)
    second.until("queue", place=2, is_staffed=True)
    today = timezone.now().date()
    Holiday.objects.create(
        desk=DeskSettings.objects.create(pk=1), first=today, last=today.replace(2999, 1, 1)
    )
    second.until("queue", opens_at="2999-01-02T00:00:00+00:00")

    set_agents_paused(True, by=desk.olga)
    second.until("queue", can_leave=False)
    tell(second, "leave_queue")
    second.until("error", code="conflict", about="leave_queue")
    set_agents_paused(False, by=desk.olga)
    model.will("Here again.")
    second.post("Hello?")
    tell(second, "leave_queue")
    second.until("message", text="Here again.")
    handled(plain)
    assert not {"queue", "contact"} & set(plain.types)


def test_the_places_of_many_take_no_more_queries_than_that_of_one(desk):
    ids, counts = [actions.open_conversation(desk.cleo, desk.team).pk for _ in range(5)], []
    for pk in ids:
        wishes.request_person(pk)
    for some in (ids[:1], ids):
        with CaptureQueriesContext(connection) as queries:
            assert [frame["place"] for frame in queue_frames(some).values()] == [1, 2, 3, 4, 5][: len(some)]
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_an_address_is_asked_for_only_where_mail_can_be_sent_and_none_is_known(desk, settings):
    guest, cleo = desk.anonymous_chat(), desk.chat()
    for chat in (guest, cleo):
        wishes.request_person(chat.id)
    desk.connect(guest.id, "&with=queue").until("contact", email="off")
    settings.DEFAULT_FROM_EMAIL = "desk@example.com"
    desk.connect(cleo.id, "&with=queue").until("contact", email="known")
    tab = desk.connect(guest.id, "&with=queue")
    tab.until("contact", email="wanted")
    tell(guest, "address", email="a@b\0")
    guest.until("error", about="address")
    tell(guest, "address", email="guest@example.com")
    tab.until("contact", email="known")


def test_a_refusal_is_in_the_customers_language(desk):
    chat = desk.connect(actions.open_conversation(desk.cleo, desk.team, language="zh").pk)
    send(chat, str(chat.id))
    assert "照片" in chat.until("error", code="not_found")["text"]
    tell(chat, "rate", score=5)
    with speaking("zh"):
        expected = gettext("A conversation is rated once it has ended.")
    assert chat.until("error", about="rate", code="conflict")["text"] == expected


def test_a_malformed_wish_is_a_bad_frame(desk):
    chat = desk.chat()
    message = {"kind": "message", "id": str(chat.id), "text": ""}
    for fields in (
        *({"kind": "rate", "score": score} for score in (True, "5", 4.5)),
        *({"kind": "seen", "seq": seq} for seq in (-1, None)),
        *(message | {"photos": photos} for photos in ("x", [None], [{}])),
        {"kind": ["end"]},
    ):
        tell(chat, **fields)
        assert chat.until("error")["code"] == "bad_frame", fields


def test_a_reply_counts_as_seen_on_delivery_unless_the_client_sends_receipts(desk, settings):
    settings.DEFAULT_FROM_EMAIL = "desk@example.com"
    told = []
    for query in ("", "&with=receipts"):
        chat = desk.connect(actions.open_conversation(desk.cleo, desk.team).pk, query)
        ownership.take_over(chat.id, operator=desk.olga)
        actions.post_operator_message(chat.id, "Hi", operator=desk.olga, seen_through=0)
        chat.until("message", role="operator", seq=2)
        handled(chat)
        told.append(Conversation.objects.get(pk=chat.id).told_through)
    tell(chat, "seen", seq=10**30)
    handled(chat)
    assert (told, Conversation.objects.get(pk=chat.id).told_through) == ([2, 1], 2)


def test_typing_goes_both_ways_but_never_from_a_colleague_and_trips_no_limit(desk, monkeypatch):
    chat, push, roles = desk.chat(), notices.push, []
    chat.until("status")
    monkeypatch.setattr(
        notices, "push", lambda group, notice: (roles.append(notice["role"]), push(group, notice))
    )
    for _ in range(limits.FRAMES.per_minute + 1):
        tell(chat, "typing")
    handled(chat)
    assert 1 <= roles.count("customer") < 10
    notices.announce_typing(chat.id, "colleague", name="PRIVATE")
    notices.announce_typing(chat.id, "operator", name="PRIVATE")
    chat.until("typing")
    handled(chat)
    assert [frame for frame in chat.frames if frame["type"] == "typing"] == [
        {"type": "typing", "role": "operator", "seconds": 5}
    ]


def test_c7_only_a_client_that_asks_gets_a_draft_as_html_and_it_is_safe(desk, model):
    model.will(answer("<img src=x> ![a](/x) **Bold " + "and more " * 30, model.pause()))
    plain = desk.chat()
    rich = desk.connect(plain.id, "&with=html")
    rich.until("status")
    plain.send("Hello")
    html = rich.until("delta")["html"]
    assert ("<strong>Bold" in html, "<img" in html, "html" in plain.until("delta")) == (True, False, False)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("It is **rea", "It is <strong>rea</strong>"),
        ("It is **", "It is"),
        ("It is **ready**", "It is <strong>ready</strong>"),
        ("Use `RET", "Use <code>RET</code>"),
        ("See [our page](https://shop.exa", "See our page"),
    ],
)
def test_a_draft_shows_no_unclosed_marks(text, html):
    assert draft_html(text) == f"<p>{html}</p>"
