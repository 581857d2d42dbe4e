import html
import json
import re
from contextlib import ExitStack

import pytest
from django.contrib.auth.models import Group
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from agents_app.definitions.actions import import_team
from tests.helpers.desk import everything_stored
from tests.helpers.engine import team
from tests.helpers.provider import answer, call, hand_off, refund

CONTEXT = [{"name": "tier", "type": "choice", "choices": ["standard", "premium"]}]
DRAFT = team(
    context=CONTEXT,
    triage={"instructions": "DRAFT for {{ context.tier }}"},
    refunds={"tools": ["get_order", "request_refund", "open_ticket", "escalate"]},
)


class Player:
    def __init__(self, socket):
        self.socket = socket

    def until(self, words):
        seen = ""
        while words not in seen:
            seen += self.socket.recv(10)
        return html.unescape(seen)

    def say(self, text):
        self.socket.send(json.dumps({"text": text}))
        return self.until('id="send"')


@pytest.fixture
def play(desk, studio):
    import_team(DRAFT)
    with ExitStack() as stack:

        def play(query="", origin=desk.url):
            url = f"{desk.url.replace('http', 'ws')}/ws/playground/{studio.team.pk}?{query}"
            cookie = {"Cookie": f"sessionid={studio.browser.cookies['sessionid'].value}"}
            player = Player(
                stack.enter_context(connect(url, proxy=None, origin=origin, additional_headers=cookie))
            )
            player.until('id="send"')
            return player

        yield play


def test_it_runs_the_draft_as_a_customer_shows_the_exact_input_and_stores_nothing(desk, model, play):
    desk.edda.groups.add(Group.objects.get(name="reviewer"))
    player, before = play("customer=Cleo&context.tier=premium"), everything_stored()
    model.will(hand_off("refunds"), refund("ORD-1", 400), call("open_ticket", summary="Swap"), "Done.")
    first = player.say("Refund 400 on ORD-1 to 4111 1111 1111 1111")
    assert "would be paid at once" in first
    assert "4111" not in first + json.dumps(model.requests)
    shown = re.findall(r"<h3>Instructions</h3><pre>(.*?)</pre>", first, re.DOTALL)
    assert shown == [model.said_by("system", index)[0] for index in range(4)]
    assert shown[0].startswith("DRAFT for premium")

    model.will(
        refund("ORD-2", 400), refund("ORD-1", 700), refund("ORD-9", 1), call("escalate", reason="Much")
    )
    second = player.say("And more")
    assert (
        "would wait for approval. It brings this customer's automatic refunds in 30 days to $800.00" in second
    )
    assert "Only $600.00 is left" in second
    assert "no order with that number" in second
    assert "would now wait for a person" in second
    assert everything_stored() == before


def test_the_trace_is_live_and_each_message_meets_the_latest_draft(model, play):
    player, thinking = play(), model.pause()
    model.will(answer("Hello ", thinking, "there."), "Arr.")
    player.socket.send('{"text": "Hi"}')
    assert "running…" in player.until(">Hello<")
    assert "Wait for the answer" in player.say("Again")
    thinking.release()
    player.until('id="send"')
    import_team(team(triage={"instructions": "Be a pirate."}))
    player.say("Ahoy")
    assert model.said_by("system")[0].startswith("Be a pirate.")
    assert model.said_by("user") == ["Hi", "Ahoy"]


def test_a_broken_draft_or_message_is_explained(studio, play):
    player = play()
    assert "at most 4000 characters" in player.say("x" * 4001)
    studio.team.context_fields.all().delete()
    assert "cannot be filled in" in player.say("Hi")


def test_an_editor_who_may_not_read_orders_cannot_pose_as_a_customer(model, studio, play):
    assert "ORD-1" not in studio.get("playground/?customer=cleo").text
    model.will(hand_off("refunds"), call("get_order", order_id="ORD-1"), "Sorry.")
    assert "not signed in" in play("customer=cleo").say("Where is it?")


def test_the_socket_is_only_for_editors_on_our_own_pages(desk, model, play):
    with pytest.raises(InvalidStatus):
        play(origin="http://127.0.0.1:1")
    player = play()
    desk.edda.groups.clear()
    with pytest.raises(ConnectionClosed):
        player.say("Hi")
    with pytest.raises(ConnectionClosed):
        play()
    assert model.requests == []
