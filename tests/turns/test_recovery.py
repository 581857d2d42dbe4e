"""Lost and repeated wake-ups, and lost leases."""

from django.utils import timezone

from agents_app.definitions.actions import publish_team
from agents_app.definitions.models import Agent
from support.core import background
from support.refunds.models import Refund
from support.turns import lease
from support.turns.heartbeat import beat
from support.turns.models import Turn
from tests.helpers.desk import settle, sweep
from tests.helpers.provider import answer, hand_off, refund
from tests.helpers.services import eventually

from .inspection import lapse, outcomes, state


def test_a10_the_entry_agent_stands_in_for_one_that_a_release_removed(desk, model):
    model.will(hand_off("orders"), "From orders.", "From triage.")
    chat = desk.chat()
    chat.ask("Where is my order?")
    Agent.objects.get(slug="orders").delete()
    publish_team(desk.team, by=desk.edda)
    assert chat.ask("Well?") == ["From triage."]
    assert "You are the first to answer" in model.sent()
    assert (state(chat).agent, Turn.objects.latest("started_at").release.number) == ("triage", 2)


def test_m9_a_wake_up_that_comes_twice_runs_one_turn(desk, model):
    thinking = model.pause()
    model.will(answer(thinking, "Once."), "Twice.")
    chat = desk.chat()
    chat.post("Hello")
    background.wake(lease.TURN_TASK, chat.id)
    thinking.wait_until_reached()
    background.wake(lease.TURN_TASK, chat.id)
    thinking.release()
    settle()
    background.wake(lease.TURN_TASK, chat.id)
    assert (outcomes(), len(model.requests)) == (["answered"], 1)


def test_the_sweeper_finds_a_turn_whose_wake_up_was_lost(desk, model, monkeypatch):
    model.will("Found you.")
    chat = desk.chat()
    with monkeypatch.context() as patch:
        patch.setattr(lease, "wake", lambda *_: None)
        chat.post("Hello")
        eventually(lambda: state(chat).updated_at < timezone.now() - lease.WAKE_UP_GRACE)
    assert model.requests == []
    sweep()
    chat.until("message", text="Found you.")


def test_the_heartbeat_keeps_a_slow_turn_its_lease(desk, model):
    thinking = model.pause()
    model.will(answer(thinking, "Slow but sure."))
    chat = desk.chat()
    chat.post("Hello")
    thinking.wait_until_reached()
    lapse(chat)
    beat()
    assert lease.claim_turn(chat.id) is None
    thinking.release()
    chat.until("message", text="Slow but sure.")


def test_m4_a_turn_that_lost_its_lease_is_run_again_and_finds_its_refund(desk, model):
    stalled = model.pause()
    model.will(refund("ORD-1", 800), answer("Stale ", stalled, "words."), refund("ORD-1", 700), "It waits.")
    chat = desk.chat("refunds")
    chat.send("Refund 800 on ORD-1")
    chat.until("delta")
    lapse(chat)
    sweep()
    chat.until("turn.finished")
    stalled.release()
    assert outcomes() == ["stopped", "answered"]
    assert (chat.said_by("agent"), chat.types.count("delta.discarded")) == (["It waits."], 1)
    assert Refund.objects.get().amount == 800_00
    assert '"amount": "800.00"' in model.said_by("tool")[-1]


def test_three_lost_leases_end_with_a_person(desk, model):
    pauses = [model.pause() for _ in range(3)]
    model.will(*map(answer, pauses))
    chat = desk.chat()
    chat.post("Hello there")
    for pause in pauses:
        pause.wait_until_reached()
        lapse(chat)
        sweep()
    chat.until("message", containing="Sorry")
    chat.until("turn.finished")
    assert (state(chat).owner, state(chat).turn_due) == ("queue", False)
