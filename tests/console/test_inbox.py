import json
import re
from importlib import import_module
from uuid import uuid4

import pytest

from support.conversations import actions, revisions
from support.conversations.models import Conversation, Customer, Event, Priority, Tag
from support.desk.models import CannedReply
from support.desk.presence import online
from tests.helpers.desk import browser_of
from tests.helpers.provider import answer, call
from tests.helpers.queue import act, change, configure, queued
from tests.helpers.services import eventually
from tests.refunds.ledger import ago

from .feed import feed, read_until


def listed(user, tab, **query):
    """The classes of each row, by its conversation."""
    page = browser_of(user).get(f"/console/inbox/{tab}/", query).text
    return {
        pk: set(classes.split()) for pk, classes in re.findall(r'id="row-(\S+)" class="row chat(.*?)"', page)
    }


def ids(*chats):
    return [str(chat.id) for chat in chats]


def counts(page):
    return re.findall(r'id="tab-.*?class="count[^>]*>(.*?)<', page, re.DOTALL)


def words(html):
    return " ".join(re.sub("<.*?>", " ", html, flags=re.DOTALL).split())


def test_each_tab_has_its_own_and_waiting_goes_by_priority_and_then_by_age(desk, model):
    old, new, urgent, mine, omars, done = (queued(desk) for _ in range(6))
    act(desk.olga, urgent, "priority", priority=Priority.URGENT)
    act(desk.olga, mine, "take-over"), act(desk.omar, omars, "take-over"), act(desk.olga, done, "resolve")
    old.post("Anyone?")  # Which must not cost them their place.
    with_agents, _never_written = desk.chat(), desk.chat()
    model.will("Hello.")
    with_agents.ask("Hello")
    assert list(listed(desk.olga, "waiting")) == ids(urgent, old, new)
    assert [list(listed(desk.olga, tab)) for tab in ("mine", "agents", "resolved")] == [
        ids(chat) for chat in (mine, with_agents, done)
    ]
    assert counts(browser_of(desk.olga).get("/console/inbox/mine/").text) == ["3", "1", "1", "6", "1"]


def test_a_row_turns_red_past_the_target(desk):
    late, early = queued(desk), queued(desk)
    change(late, waiting_since=ago(minutes=11)), change(early, waiting_since=ago(minutes=9))
    configure(target_minutes=10)
    assert ["late" in classes for classes in listed(desk.olga, "waiting").values()] == [True, False]
    assert "11 min" in browser_of(desk.olga).get("/console/inbox/waiting/").text


def test_a_long_list_is_paged_and_counted_roughly(desk, monkeypatch):
    monkeypatch.setattr(import_module("support.console.screens.inbox"), "MOST_COUNTED", 55)
    Conversation.objects.bulk_create(
        Conversation(customer=desk.cleo, team=desk.team, last_seq=1, updated_at=ago(minutes=n))
        for n in range(60)
    )
    first, second = listed(desk.olga, "agents"), listed(desk.olga, "agents", page=2)
    assert (len(first), len(first | second)) == (50, 60)
    page = browser_of(desk.olga).get("/console/inbox/agents/?q=cleo").text
    assert "?q=cleo&amp;page=2" in page
    assert counts(page)[2] == "55+"


def test_filters(desk):
    cleos, guests = queued(desk), queued(desk, customer=Customer.objects.create(email="Guest@example.com"))
    act(desk.olga, guests, "tags", name=" #ＶＩＰ  Buyer"), act(desk.olga, guests, "tags", name="vip buyer")
    act(desk.olga, cleos, "priority", priority=Priority.LOW)
    tag = Tag.objects.get(name="vip buyer")
    for query, found in [
        ({"q": "cLe"}, [cleos]),
        ({"q": "ord-2"}, [cleos]),
        ({"q": "guest@"}, [guests]),
        ({"q": "%"}, []),
        ({"tag": tag.pk}, [guests]),
        ({"priority": 0}, [cleos]),
        ({"priority": 0, "tag": tag.pk}, []),
        ({"team": desk.team.pk + 1}, []),
        ({"q": "\0", "tag": "9" * 30, "priority": "x", "page": "-1"}, [guests, cleos]),
    ]:
        assert list(listed(desk.olga, "waiting", **query)) == ids(*found), query
    act(desk.olga, guests, "tags", remove=tag.pk)
    assert listed(desk.olga, "waiting", tag=tag.pk) == {}
    assert "1 to 30 characters" in act(desk.olga, guests, "tags", name="#")


def test_a_chat_is_unread_until_that_operator_has_it_on_a_visible_screen(desk):
    chat = queued(desk)

    def is_unread(user):
        return "unread" in listed(user, "waiting")[str(chat.id)]

    with feed(desk, browser_of(desk.olga), f"/console/inbox/waiting/{chat.id}/") as socket:
        read_until(socket, "Hello?")
        assert is_unread(desk.olga)
        socket.send(json.dumps({"visible": True}))
        eventually(lambda: not is_unread(desk.olga))
        assert is_unread(desk.omar)
        assert list(online()) == [desk.olga]
        assert "Olga is viewing" in browser_of(desk.omar).get(f"/console/inbox/open/{chat.id}/").text
    eventually(lambda: "is viewing" not in browser_of(desk.omar).get(f"/console/inbox/open/{chat.id}/").text)
    chat.post("More")
    assert is_unread(desk.olga)


def test_colleagues_see_typing_and_junk_frames_are_ignored(desk):
    chat = queued(desk)
    page = f"/console/inbox/waiting/{chat.id}/"
    with feed(desk, browser_of(desk.olga), page) as olga, feed(desk, browser_of(desk.omar), page) as omar:
        act(desk.olga, chat, "note", text="Both are listening")
        read_until(olga, "Both are listening"), read_until(omar, "Both are listening")
        for frame in ("[" * 5000, b"\0", '{"visible": 1}', '{"typing": "note"}'):
            olga.send(frame)
        read_until(omar, "Olga is typing")


def test_an_agents_reply_is_watched_as_it_streams_and_then_added_once(desk, model):
    chat, midway = desk.chat(), model.pause()
    model.will(answer("**Let** me <b>see</b> ", midway, "now."))
    with feed(desk, browser_of(desk.olga), f"/console/inbox/agents/{chat.id}/") as socket:
        read_until(socket, 'id="thread"')
        act(desk.olga, chat, "note", text="Listening")
        read_until(socket, "Listening")
        chat.send("Hello")
        read_until(socket, "<strong>Let</strong> me &lt;b&gt;see")
        midway.release()
        added = read_until(socket, 'class="message agent"')
        assert "Listening" not in added
        revisions.redact_message(chat.id, Event.objects.get(kind="customer").seq, by=desk.remy)
        assert 'id="thread"' in read_until(socket, "Redacted")


def test_earlier_lines_are_fetched_a_page_at_a_time(desk):
    chat = desk.chat()
    Event.objects.bulk_create(
        Event(conversation_id=chat.id, seq=n, kind="customer", text=f"<{n}>") for n in range(1, 451)
    )
    change(chat, last_seq=450)
    olga, path, numbers = browser_of(desk.olga), [f"/console/inbox/open/{chat.id}/"], []
    while path:
        page = olga.get(path[0]).text
        numbers[:0] = map(int, re.findall(r"<p>&lt;(\d+)&gt;", page))
        path = re.findall(r'hx-get="(\S+/lines/\d+/)"', page)
    assert numbers == list(range(1, 451))


def briefing(desk, chat):
    page = browser_of(desk.olga).get(f"/console/inbox/open/{chat.id}/").text
    return words(re.search('<details id="briefing".*?</details>', page, re.DOTALL)[0])


def test_the_briefing_has_the_intent_the_facts_and_what_is_left_to_do(desk, model):
    chat = desk.chat()
    model.will(
        call("transfer_to_orders", intent="Where is it?", key_fields="ORD-1", todo="Look it up"),
        call("get_order", order_id="ORD-1"),
        call("escalate", reason="The parcel is lost.", confirmed_facts="Marked delivered", todo="Call UPS"),
    )
    chat.ask("Where is ORD-1?")
    act(desk.olga, chat, "take-over")
    for _ in range(110):
        actions.post_customer_message(chat.id, "And another thing", uuid4())
    assert briefing(desk, chat) == (
        "Briefing Wants The parcel is lost. Facts ORD-1 · Marked delivered Looked up ORD-1 To do Call UPS"
    )
    revisions.redact_message(chat.id, 1, by=desk.remy)
    assert "UPS" not in briefing(desk, chat)

    act(desk.olga, chat, "resolve")
    chat.send("Something <new>")
    chat.until("status", owner="queue", resolved=False), chat.until("message", containing="went wrong")
    assert briefing(desk, chat).startswith(
        "Briefing Wants Something &lt;new&gt; Why queued The model gave no answer"
    )


def test_the_panel_says_who_they_are_and_what_came_before(desk, model):
    earlier, _ = desk.request_refund(800)
    chat = desk.api("shop").open_chat("cleo")
    chat.close()
    panel = browser_of(desk.olga).get(f"/console/inbox/open/{chat.id}/").text.partition('id="identity"')[2]
    for part in (
        "server opened this chat for them",
        "Tier standard",
        "$800.00 on ORD-1",
        "Please refund 800",
        "ORD-2",
    ):
        assert part in words(panel)
    assert f"/console/inbox/open/{earlier.id}/" in panel
    assert "ORD-9" not in panel


@pytest.mark.parametrize(
    ("language", "name", "filled"),
    [("en", "Cleo", "Hi Cleo, Olga here {x}"), ("en", "", "Hi, Olga here {x}"), ("zh", "李娜", "李娜您好")],
)
def test_a_canned_reply_is_in_the_customers_language(language, name, filled):
    reply = CannedReply(text="Hi {customer}, {operator} here {x}", text_zh="{customer}您好")
    assert reply.filled(language, customer=name, operator="Olga") == filled


def test_the_feed_speaks_the_pages_language_while_the_customer_keeps_theirs(desk):
    chat, olga = queued(desk), browser_of(desk.olga)
    olga.cookies["django_language"] = "zh-hans"
    with feed(desk, olga, f"/console/inbox/waiting/{chat.id}/", language="zh-hans") as socket:
        assert "收件箱" in read_until(socket, "顾客要求转人工。")
    olga.post(f"/console/conversations/{chat.id}/take-over/")
    chat.until("message", text="Olga has joined the conversation.")
