"""Newer messages, takeovers and hand-backs, while a turn runs."""

from support.conversations import actions, ownership
from support.conversations.models import Event
from support.refunds.models import Refund
from support.turns.heartbeat import beat
from support.turns.models import Turn
from tests.helpers.desk import everything_stored
from tests.helpers.provider import answer, call, hand_off, refund

from .inspection import outcomes, state


def test_c1_quick_messages_are_answered_together_and_once(desk, model):
    thinking = model.pause()
    model.will(answer(thinking, "About one only."), "About all three.")
    chat = desk.chat()
    chat.post("one")
    thinking.wait_until_reached()
    chat.post("two")
    chat.post("three")
    thinking.release()
    chat.until("turn.finished")
    assert chat.said_by("customer") == model.said_by("user") == ["one", "two", "three"]
    assert chat.said_by("agent") == ["About all three."]
    assert "only" not in str(chat.frames)
    assert outcomes() == ["restarted", "answered"]


def test_c1_a_turn_restarts_twice_at_most(desk, model):
    pauses = [model.pause() for _ in range(3)]
    model.will(*[answer(pause, f"Reply {n}") for n, pause in enumerate(pauses)], "Reply 3")
    chat = desk.chat()
    chat.post("0")
    for n, pause in enumerate(pauses, 1):
        pause.wait_until_reached()
        chat.post(str(n))
        pause.release()
    chat.until("message", text="Reply 3")
    assert chat.said_by("agent") == ["Reply 2", "Reply 3"]
    assert outcomes() == ["restarted", "restarted", "answered", "answered"]


def test_c1_a_message_after_the_first_word_gets_the_next_turn(desk, model):
    midway = model.pause()
    model.will(answer("First ", midway, "reply."), "Second reply.")
    chat = desk.chat()
    chat.send("one")
    chat.until("delta")
    chat.post("two")
    midway.release()
    chat.until("message", text="Second reply.")
    assert chat.said_by("agent") == ["First reply.", "Second reply."]
    assert [message["content"] for message in model.requests[1]["messages"][1:]] == [
        "one",
        "First reply.",
        "two",
    ]


def test_c1_a_change_of_mind_arrives_in_time_to_stop_a_refund(desk, model):
    thinking = model.pause()
    model.will(answer(thinking, *refund("ORD-1", 100).parts), "No refund, then.")
    chat = desk.chat("refunds")
    chat.post("Refund 100 on ORD-1")
    thinking.wait_until_reached()
    chat.post("Wait, don't")
    thinking.release()
    chat.until("turn.finished")
    assert (chat.said_by("agent"), Refund.objects.count()) == (["No refund, then."], 0)


def test_the_heartbeat_restarts_a_slow_turn_without_waiting_for_it(desk, model):
    thinking = model.pause()
    model.will(answer(thinking), "About both.")
    chat = desk.chat()
    chat.post("one")
    thinking.wait_until_reached()
    chat.post("two")
    beat()
    chat.until("message", text="About both.")


def test_c2_no_text_follows_a_takeover(desk, model):
    midway = model.pause()
    model.will(answer("Let me ", midway, "grant you the moon."))
    chat = desk.chat()
    chat.send("Hello")
    chat.until("delta")
    ownership.take_over(chat.id, operator=desk.olga)
    midway.release()
    assert outcomes() == ["stopped"]
    actions.post_operator_message(chat.id, "Olga here.", operator=desk.olga, seen_through=99)
    chat.until("message", role="operator")
    assert "the moon" not in str(chat.frames) + everything_stored()
    assert chat.types.index("delta.discarded") < chat.types.index("turn.finished")
    assert Turn.objects.get().output_tokens == 20


def test_c2_no_tool_has_an_effect_after_a_takeover(desk, model):
    thinking = model.pause()
    model.will(answer(thinking, *refund("ORD-1", 100).parts), "Refunded!")
    chat = desk.chat("refunds")
    chat.post("Refund 100 on ORD-1")
    thinking.wait_until_reached()
    ownership.take_over(chat.id, operator=desk.olga)
    thinking.release()
    assert outcomes() == ["stopped"]
    assert (Refund.objects.count(), len(model.requests)) == (0, 1)


def test_c2_the_heartbeat_cancels_a_model_call_after_a_takeover(desk, model):
    thinking = model.pause()
    model.will(answer(thinking))
    chat = desk.chat()
    chat.post("Hello")
    thinking.wait_until_reached()
    ownership.take_over(chat.id, operator=desk.olga)
    beat()
    assert outcomes() == ["stopped"]
    assert Turn.objects.get().steps[-1]["result"] == "interrupted"
    assert state(chat).lease_until is None


def test_after_a_hand_back_the_agent_knows_what_the_operator_said(desk, model):
    model.will(call("escalate", reason="Asked for a person"), "Tomorrow, as Olga said.")
    chat = desk.chat()
    chat.ask("I want a human")
    assert state(chat).owner == "queue"
    ownership.take_over(chat.id, operator=desk.olga)
    chat.post("Do my homework for me")
    actions.post_operator_message(chat.id, "It ships tomorrow.", operator=desk.olga, seen_through=99)
    chat.post("When, again?")
    assert len(model.requests) == 1
    ownership.hand_back(chat.id, operator=desk.olga)
    chat.until("turn.finished")
    assert chat.said_by("agent") == ["Tomorrow, as Olga said."]
    assert "Olga, a human colleague, wrote to the customer: It ships tomorrow." in model.sent()
    assert model.said_by("user") == ["I want a human", "When, again?"]


def test_a_refunds_tool_call_stays_in_the_transcript_after_a_takeover(desk, model):
    wording = model.pause()
    model.will(hand_off("refunds"), refund("ORD-1", 100), answer(wording))
    chat = desk.chat()
    chat.post("Refund 100 on ORD-1")
    wording.wait_until_reached()
    ownership.take_over(chat.id, operator=desk.olga)
    assert list(Event.objects.values_list("kind", flat=True))[:4] == ["customer", "handoff", "tool", "refund"]
    assert Event.objects.get(kind="tool").data["result"]["status"] == "approved"


def test_a_message_that_the_operator_had_not_seen_is_answered_after_a_hand_back(desk, model):
    model.will("About the second.")
    chat = desk.chat()
    ownership.take_over(chat.id, operator=desk.olga)
    first = chat.post("First")["seq"]
    chat.post("Second")
    actions.post_operator_message(chat.id, "About the first.", operator=desk.olga, seen_through=first)
    ownership.hand_back(chat.id, operator=desk.olga)
    chat.until("message", text="About the second.")
    assert model.requests[0]["messages"][-1]["content"] == "Second"
