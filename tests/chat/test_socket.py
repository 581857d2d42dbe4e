import json
from unittest.mock import patch
from uuid import uuid4

import pytest
from websockets.exceptions import ConnectionClosed

from support.chat import consumer, watch
from support.conversations import actions, notices, ownership, tokens
from support.conversations.models import Conversation, Event
from support.core import limits
from tests.helpers.clients import Chat
from tests.helpers.desk import settle
from tests.helpers.provider import answer, call, hand_off


def close_code(chat):
    with pytest.raises(ConnectionClosed) as closed:
        chat.until("nothing")
    return closed.value.rcvd.code


def test_c5_a_socket_that_drops_mid_reply_gets_the_rest_once(desk, model):
    midway = model.pause()
    model.will(answer("First half, ", midway, "second half."))
    chat = desk.chat()
    seq = chat.post("Hello")["seq"]
    chat.until("delta")
    chat.close()
    again = desk.connect(chat.id, f"&after={seq}")
    again.until("status", answering=True)
    midway.release()
    again.until("turn.finished")
    assert again.types == ["status", "message", "turn.finished"]
    assert again.said_by("agent") == ["First half, second half."]


def test_c5_a_reload_replays_every_message_in_order(desk, model, monkeypatch):
    monkeypatch.setattr(consumer, "REPLAY_PAGE", 2)
    model.will("a", "b", "c")
    chat = desk.chat()
    for text in "123":
        chat.ask(text)
    again = desk.connect(chat.id)
    again.until("status")
    assert [frame["text"] for frame in again.frames if frame["type"] == "message"] == list("1a2b3c")


def test_c5_a_repeated_send_is_one_message(desk, model):
    model.will("Once.", "Next.")
    chat, client_id = desk.chat(), uuid4()
    other_tab = desk.connect(chat.id)
    for socket in (chat, other_tab, chat):
        socket.send("Hello", client_id)
    chat.until("turn.finished")
    chat.ask("Again")
    assert (chat.said_by("customer"), chat.said_by("agent")) == (["Hello", "Again"], ["Once.", "Next."])


def test_a_cursor_past_the_end_misses_nothing_new(desk, model):
    model.will("Hi.")
    assert desk.connect(desk.chat().id, "&after=999").ask("Hello") == ["Hi."]


def test_lost_notices_only_delay_messages(desk, monkeypatch):
    monkeypatch.setattr(watch, "INTERVAL_SECONDS", 0.05)
    chat = desk.chat()
    ownership.take_over(chat.id, operator=desk.olga)
    chat.until("status", owner="operator")
    for text, is_lost in (("one", True), ("two", False), ("three", True)):
        with patch.object(notices, "push", (lambda *_: None) if is_lost else notices.push):
            actions.post_operator_message(chat.id, text, operator=desk.olga, seen_through=99)
    chat.until("message", text="three")
    assert chat.said_by("operator") == ["one", "two", "three"]


def test_the_customer_sees_no_briefing_tool_data_reason_or_login(desk, model):
    model.will(
        hand_off("orders", "PRIVATE"),
        call("get_order", order_id="PRIVATE"),
        call("escalate", reason="PRIVATE"),
    )
    chat = desk.chat()
    chat.ask("Hello")
    desk.olga.username, desk.olga.first_name = "PRIVATE", ""
    ownership.take_over(chat.id, operator=desk.olga)
    actions.post_operator_message(chat.id, "Hi", operator=desk.olga, seen_through=99)
    chat.until("message", role="operator")
    replay = desk.connect(chat.id)
    replay.until("status")
    shop_sees = desk.api("shop").get(f"/conversations/{chat.id}/events")
    assert "PRIVATE" not in f"{chat.frames} {replay.frames} {shop_sees}"
    assert str(desk.api("reviewer").get(f"/conversations/{chat.id}/events")).count("PRIVATE") == 5


@pytest.mark.parametrize(
    ("text", "stored", "html"),
    [
        ("a\0b", "a\ufffdb", "a\ufffdb"),
        ("a\ud800b", "a\ufffdb", "a\ufffdb"),
        ("<script>alert(1)</script>", None, "&lt;script&gt;alert(1)&lt;/script&gt;"),
        ("![x](http://127.0.0.1/x.png)", None, "![x](http://127.0.0.1/x.png)"),
        ("{{ braces }} {% now %} {0} %s", None, "{{ braces }} {% now %} {0} %s"),
    ],
    ids=["nul", "surrogate", "html", "image", "braces"],
)
def test_c7_odd_text_is_stored_answered_and_shown_as_text(desk, model, text, stored, html):
    model.will(hand_off("orders", "x"), call("get_order", order_id=text), text)
    chat = desk.chat()
    assert chat.ask(text) == chat.said_by("customer") == model.said_by("user") == [stored or text]
    mine, theirs = (frame["html"] for frame in chat.frames if frame["type"] == "message")
    assert mine == f"<p>{html}</p>"
    assert "<script" not in theirs
    assert "<img" not in theirs


def test_c7_an_agents_link_cannot_run_script(desk, model):
    model.will("[a](javascript:alert(1)) [b](https://shop.example/returns)")
    chat = desk.chat()
    chat.ask("Links?")
    assert chat.frames[-2]["html"].count("<a ") == 1


@pytest.mark.parametrize(
    ("frame", "code"),
    [
        ("not json", "bad_frame"),
        (b"\x00\x01", "bad_frame"),
        ("[]", "bad_frame"),
        ("[" * 50_000, "bad_frame"),
        ('{"type": "message", "text": "no id"}', "bad_frame"),
        ('{"type": "message", "id": "7", "text": "Hi"}', "bad_frame"),
        ({"text": 5}, "bad_frame"),
        ({"text": "Hi", "type": "conversation.changed"}, "bad_frame"),
        ({"text": " \n\u200b"}, "empty"),
        ({"text": "x" * 4001}, "too_long"),
        ({"text": "x" * 1_000_000}, "too_long"),
    ],
    ids=range(11),
)
def test_a_bad_frame_gets_an_error_and_the_socket_lives_on(desk, model, frame, code):
    model.will("Hi.")
    chat = desk.chat()
    is_raw = isinstance(frame, str | bytes)
    chat.socket.send(frame if is_raw else json.dumps({"type": "message", "id": str(uuid4())} | frame))
    assert chat.until("error")["code"] == code
    assert (chat.ask("Hello"), chat.said_by("customer")) == (["Hi."], ["Hello"])


def test_a_flood_is_refused_and_what_was_accepted_is_kept(desk):
    chat = desk.chat()
    ownership.take_over(chat.id, operator=desk.olga)
    for number in range(limits.FRAMES.per_minute + 1):
        chat.send(str(number))
    assert close_code(chat) == 4429
    assert {frame["code"] for frame in chat.frames if frame["type"] == "error"} == {"rate_limited"}
    assert list(Event.objects.filter(kind="customer").values_list("text", flat=True)) == list(
        map(str, range(30))
    )


def test_c9_a_wrong_altered_expired_or_orphaned_token_gets_one_answer(desk, monkeypatch):
    mine, other, gone = desk.chat(), desk.chat(), desk.chat()
    gone.until("status")
    settle()
    Conversation.objects.filter(pk=gone.id).delete()
    base = mine.url.split("?")[0]
    urls = [base, f"{base}?token=%00%ff", mine.url.replace(str(mine.id), str(other.id)), gone.url, mine.url]
    answers = []
    for url in urls:
        if url == mine.url:
            monkeypatch.setattr(tokens, "LIFETIME_SECONDS", -1)
        chat = Chat(url)
        answers.append((close_code(chat), chat.frames))
        chat.close()
    assert answers == [answers[0]] * 5
    assert (answers[0][0], [frame["code"] for frame in answers[0][1]]) == (4401, ["unauthorized"])


def test_no_line_of_a_reply_vanishes_into_markdown(desk, model):
    model.will("[Status]: shipped")
    chat = desk.chat()
    chat.ask("Status?")
    assert chat.frames[-2]["html"] == "<p>[Status]: shipped</p>\n"
