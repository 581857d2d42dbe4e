from uuid import uuid4

import pytest

from support.chat.waiting import queue_frames
from support.conversations import actions, blocking, revisions, wishes
from support.conversations.models import Conversation, Event, Priority
from support.core.errors import Refused
from support.desk.presence import note_presence
from support.turns.lease import claim_turn
from tests.helpers.desk import browser_of, everything_stored, settle
from tests.helpers.engine import rule, team
from tests.helpers.provider import answer, call
from tests.helpers.queue import act, change, configure, queued, row

CARD = "4242 4242 4242 4242"


def test_c3_after_a_hand_back_the_chosen_agent_has_the_instruction_and_the_customer_does_not(desk, model):
    chat = desk.chat()
    model.will(call("escalate", reason="They ask for a person."), "Of course.", "Hello again.")
    chat.ask("I want a human")
    act(desk.olga, chat, "take-over")
    act(desk.olga, chat, "reply", text="Post it back to us.")
    assert "no longer in the team" in act(desk.olga, chat, "hand-back", agent="gone")
    act(desk.olga, chat, "hand-back", agent="refunds", instruction=f"Waive the postage on {CARD}")
    assert chat.ask("And then?") == ["Of course."]
    assert "request_refund" in model.offered()
    told = " ".join(model.said_by("assistant"))
    for part in ("Post it back to us.", "dealt with every earlier request for a person", "Waive the postage"):
        assert part in told
    assert "Waive" not in str(chat.frames)
    assert CARD not in everything_stored()
    assert row(chat).owner == "agent"

    act(desk.olga, chat, "resolve")
    chat.ask("Another matter")
    assert "Waive" not in model.sent()


def test_the_chosen_agents_own_rules_read_what_came_before(desk, model):
    desk.run_team(team(refund_rules=[rule("input", "secret")]))
    chat = desk.chat()
    model.will("Hello.", "Yes?")
    chat.ask("The secret word")
    act(desk.olga, chat, "take-over")
    act(desk.olga, chat, "hand-back", agent="refunds")
    assert chat.ask("Still there?") == ["Yes?"]
    assert model.said_by("user") == ["Still there?"]


@pytest.mark.parametrize(
    "demand",
    [
        {"routes": [{"name": "Legal", "keywords": ["lawyer"], "to_person": True}]},
        {"rules": [rule("input", "lawyer", action="escalate")]},
    ],
)
def test_only_an_operator_lifts_a_rules_demand_for_a_person(desk, model, demand):
    desk.run_team(team(**demand))
    chat = desk.chat()
    chat.ask("My lawyer says that you owe me")
    assert not queue_frames([chat.id])[chat.id]["can_leave"]
    with pytest.raises(Refused, match="A person will reply"):
        wishes.leave_queue(chat.id)
    wishes.end_chat(chat.id)
    chat.ask("Well?")
    assert (row(chat).owner, model.requests) == ("queue", [])
    act(desk.olga, chat, "resolve")
    model.will("Hello.")
    assert chat.ask("Another matter") == ["Hello."]


@pytest.mark.parametrize("way_out", [wishes.leave_queue, wishes.end_chat])
def test_a_route_to_a_person_reads_what_was_written_in_the_queue(desk, model, way_out):
    desk.run_team(team(routes=[{"name": "Legal", "keywords": ["lawyer"], "to_person": True}]))
    chat = queued(desk, "My lawyer says that you owe me")
    way_out(chat.id)
    chat.ask("Well?")
    settle()
    assert (row(chat).owner, model.requests) == ("queue", [])


def test_an_instruction_and_a_briefing_outlast_a_narrow_handoff_and_a_corrected_note(desk, model):
    desk.run_team(team(edge={"sees": "fields", "fields": [{"name": "topic"}]}))
    chat = queued(desk)
    act(desk.olga, chat, "note", text="A typo"), act(desk.olga, chat, "take-over")
    model.will(call("transfer_to_refunds", topic="A broken lamp"), "Yes.", "Yes.")
    act(desk.olga, chat, "hand-back", instruction="No more than 20")
    chat.until("turn.finished")
    revisions.correct_message(chat.id, Event.objects.get(kind="note").seq, "Mended", by=desk.remy)
    chat.ask("And?")
    assert ["No more than 20" in model.sent(), "A broken lamp" in model.sent()] == [True, True]


def test_asking_for_a_person_stops_the_turn_and_leaves_the_message_to_them(desk, model):
    chat, midway = desk.chat(), model.pause()
    model.will(answer("Let me ", midway, "guess."))
    chat.send("Hello")
    chat.until("delta")
    wishes.request_person(chat.id), wishes.request_person(chat.id)
    midway.release()
    chat.until("turn.finished")
    settle()
    assert list(Event.objects.values_list("kind", flat=True)) == ["customer", "escalation", "turn_end"]
    assert row(chat).answered_through == 0


def test_a_customer_cannot_leave_an_operator_by_leaving_the_queue(desk):
    chat = queued(desk)
    act(desk.olga, chat, "take-over")
    with pytest.raises(Refused, match="already joined"):
        wishes.leave_queue(chat.id)


def test_the_wait_runs_until_a_person_has_answered_all_that_they_saw(desk):
    chat = queued(desk)
    since = row(chat).waiting_since
    act(desk.olga, chat, "take-over")
    act(desk.olga, chat, "note", text="Looking")
    assert row(chat).waiting_since == since is not None
    act(desk.olga, chat, "reply", text="Hi", seen_through=0)
    assert row(chat).waiting_since > since
    act(desk.olga, chat, "reply", text="Yes")
    assert row(chat).waiting_since is None
    chat.post("And?")
    assert row(chat).waiting_since is not None


def test_priority_comes_from_an_operator_then_the_context_then_a_failure(desk, model):
    failed, named, chosen = desk.chat(), desk.chat(), desk.chat()
    change(named, context={"priority": "urgent"}), change(chosen, context={"priority": "urgent"})
    act(desk.olga, chosen, "priority", priority=Priority.LOW)
    assert "Choose a priority" in act(desk.olga, chosen, "priority", priority="9")
    for chat in (failed, named, chosen):
        chat.ask("Hello")  # The script is empty, so the model fails.
    assert [row(chat).get_priority_display() for chat in (failed, named, chosen)] == ["High", "Urgent", "Low"]
    act(desk.olga, named, "resolve")
    assert row(named).priority == Priority.NORMAL


def test_a_note_reaches_neither_the_customer_nor_a_model_even_when_corrected(desk, model):
    chat, key = desk.chat(), uuid4()
    for _ in range(2):
        act(desk.olga, chat, "note", text=f"Suspicious, card {CARD}", id=key)
    note = Event.objects.get()
    revisions.correct_message(chat.id, note.seq, "Suspicious indeed", by=desk.remy)
    model.will("Hello.")
    chat.ask("Hello")
    seen_by_the_shop = desk.api("shop").get(f"/conversations/{chat.id}/events")
    assert "Suspicious" not in f"{chat.frames} {model.sent()} {seen_by_the_shop}"
    assert CARD not in everything_stored()
    revisions.redact_message(chat.id, note.seq, by=desk.remy)
    assert "Suspicious" not in everything_stored()


def test_a_reply_that_is_sent_twice_is_one_message(desk):
    chat, key = queued(desk), uuid4()
    act(desk.olga, chat, "take-over")
    for _ in range(2):
        act(desk.olga, chat, "reply", text="Hi", id=key)
    assert Event.objects.filter(kind="operator").count() == 1


def test_a_conversation_is_passed_only_to_an_operator_who_is_there(desk):
    chat = queued(desk)
    act(desk.olga, chat, "take-over")
    note_presence(desk.edda)
    for colleague in (desk.omar, desk.edda):
        assert "has the console open" in act(desk.olga, chat, "pass-on", colleague=colleague.pk)
    note_presence(desk.omar)
    act(desk.olga, chat, "pass-on", colleague=desk.omar.pk, note="Yours, I think")
    chat.until("message", text="Omar has joined the conversation.")
    assert "not yours" in act(desk.olga, chat, "reply", text="Hi")
    page = browser_of(desk.omar).get(f"/console/inbox/mine/{chat.id}/").text
    assert "<strong>Olga</strong> passed the conversation to <strong>Omar</strong>" in page
    assert "Yours, I think" in page
    assert "Yours" not in str(chat.frames)
    since = row(chat).waiting_since
    act(desk.omar, chat, "pass-on", colleague="")
    assert (row(chat).owner, row(chat).waiting_since) == ("queue", since)


def test_the_pause_stops_turns_in_flight_and_sends_new_messages_to_people(desk, model):
    busy, quiet, midway, olga = desk.chat(), desk.chat(), model.pause(), browser_of(desk.olga)
    model.will(answer("Let me ", midway, "guess."), "Here I am.")
    busy.send("Hello")
    busy.until("delta")
    olga.post("/console/agents/pause/")
    midway.release()
    busy.until("turn.finished")
    assert (row(busy).owner, row(quiet).owner) == ("queue", "agent")
    assert quiet.ask("Hello?") == []
    with pytest.raises(Refused, match="not available"):
        wishes.leave_queue(quiet.id)
    act(desk.olga, busy, "take-over")
    assert "Resume them first" in act(desk.olga, busy, "hand-back")
    assert "The agents are paused." in olga.get("/console/ledger/").text
    settle()
    assert (len(model.requests), busy.said_by("agent")) == (1, [])

    olga.post("/console/agents/pause/", {"paused": "no"})
    assert row(quiet).owner == "queue"
    wishes.leave_queue(quiet.id)
    quiet.until("message", text="Here I am.")


def test_a_turn_that_was_due_before_the_pause_is_never_claimed(desk):
    chat = queued(desk)
    change(chat, owner="agent", turn_due=True)
    configure(are_agents_paused=True)
    assert claim_turn(chat.id) is None
    assert row(chat).owner == "queue"


def test_a_blocked_customer_can_do_nothing_in_any_chat_until_unblocked(desk, model):
    chat, other = queued(desk), queued(desk)
    act(desk.olga, chat, "block")
    assert not Conversation.objects.filter(is_resolved=False).exists()
    for each in (chat, other, desk.chat()):
        each.send("Let me in")
        each.until("error", code="blocked")
    for wish, *arguments in [
        (wishes.request_person,),
        (wishes.rate, 1),
        (wishes.leave_address, "a@example.com"),
    ]:
        with pytest.raises(Refused, match="no longer available"):
            wish(chat.id, *arguments)
    assert "Let me in" not in everything_stored()
    act(desk.omar, chat, "unblock")
    model.will("Hello.")
    chat.send("Sorry")
    chat.until("message", text="Hello.")


@pytest.mark.parametrize(
    ("address", "same", "other"),
    [("192.0.2.7", "::ffff:192.0.2.7", "192.0.2.8"), ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1")],
)
def test_a_guests_network_is_blocked_only_on_request(desk, address, same, other):
    chat = queued(desk, customer=blocking.new_guest(address))
    act(desk.olga, chat, "block")
    blocking.new_guest(same)
    act(desk.olga, chat, "block", with_network="on")
    with pytest.raises(Refused, match="no longer available"):
        blocking.new_guest(same)
    blocking.new_guest(other)
    assert address not in everything_stored()


def test_a_chat_is_rated_once_each_time_that_it_ends(desk, model):
    chat = queued(desk)
    with pytest.raises(Refused, match="once it has ended"):
        wishes.rate(chat.id, 5)
    wishes.end_chat(chat.id)
    with pytest.raises(Refused, match="from 1 to 5"):
        wishes.rate(chat.id, 6)
    wishes.rate(chat.id, 2), wishes.rate(chat.id, 5)
    assert (row(chat).rating, row(chat).is_resolved) == (2, True)
    act(desk.olga, chat, "take-over")
    assert not row(chat).is_resolved
    act(desk.olga, chat, "resolve")
    assert row(chat).rating is None
    wishes.rate(chat.id, 4)
    assert "★ 4" in browser_of(desk.olga).get("/console/inbox/resolved/").text


def test_an_agent_is_told_that_there_are_photos(desk, model):
    chat = desk.chat()
    model.will("Thank you.")
    actions.post_customer_message(chat.id, " ", uuid4(), [{"id": str(uuid4()), "width": 4, "height": 3}] * 2)
    chat.until("turn.finished")
    assert "has 2 photo(s) with the next message" in model.said_by("assistant")[-1]
    assert model.said_by("user") == ["[Photo]"]
    for _ in range(5):  # Which the shop's rule against spam must not take for a repeated text.
        model.will("And this one.")
        actions.post_customer_message(chat.id, "", uuid4(), [{"id": str(uuid4()), "width": 4, "height": 3}])
        chat.until("turn.finished")
    assert chat.said_by("agent")[1:] == ["And this one."] * 5


@pytest.mark.parametrize(
    "address", ["", "a@b", "a@example.com\nBcc: b@example.com", "4242424242424242@example.com"]
)
def test_an_address_that_cannot_be_kept_is_refused(desk, address):
    with pytest.raises(Refused, match="not an e-mail address"):
        wishes.leave_address(desk.chat().id, address)
