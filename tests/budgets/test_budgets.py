from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from agents_app.definitions.actions import publish_team
from agents_app.definitions.models import Rule
from agents_app.runtime.values import REHEARSAL, Step
from support.budgets.charges import ASSUMED_TOKENS, charge_for
from support.budgets.models import Budget, Day
from support.budgets.spending import record_charges, spent_day, today
from support.conversations import ownership, wishes
from support.conversations.models import Conversation, Event
from support.core.errors import Conflict, Refused
from support.desk.models import DeskSettings
from support.monitoring.counting import count_turns
from support.turns.heartbeat import beat
from support.turns.models import Turn
from support.turns.suggestion import suggest_reply
from tests.helpers.admin import errors_of, submit
from tests.helpers.desk import browser_of, settle
from tests.helpers.provider import Pause, answer

QUEUED = "This conversation is now with our team. A person will reply here."


def why_queued():
    return Event.objects.filter(kind="escalation").latest("pk").data["reason"]


def test_a_conversation_past_its_tokens_goes_to_people_until_one_hands_it_back(desk, model):
    Budget.objects.create(pk=1, tokens_per_conversation=240)
    model.will("First.", "Second.", "Another chat.", "Third.", "Fourth.")
    chat = desk.chat()
    assert [chat.ask(text) for text in ("One", "Two", "Three")] == [["First."], ["Second."], []]
    assert chat.said_by("system") == [QUEUED]
    assert why_queued().startswith("This conversation has used 240 tokens, and its budget is 240.")
    assert desk.chat().ask("Hello") == ["Another chat."]

    with pytest.raises(Conflict, match="not available"):
        wishes.leave_queue(chat.id)
    wishes.end_chat(chat.id)
    assert chat.ask("Again") == []

    ownership.take_over(chat.id, operator=desk.olga)
    ownership.hand_back(chat.id, operator=desk.olga)
    chat.until("turn.finished")
    assert (chat.said_by("agent")[-1], chat.ask("Four"), chat.ask("Five")) == ("Third.", ["Fourth."], [])


def test_a_spent_day_sends_everyone_to_people_until_the_budget_is_raised(desk, model):
    root, budget = browser_of(User.objects.create_superuser("root")), Budget.objects.create(pk=1)
    typed = {"cost_per_day": "0", "tokens_per_day": "1,5", "tokens_per_conversation": "500.000"}
    assert errors_of(submit(root, budget, **typed)).keys() == typed.keys()
    submit(root, budget, cost_per_day="0.0008")
    model.will("Hello.", "A draft.", "Back again.")
    first, second = desk.chat(), desk.chat()
    first.ask("Hi")
    ownership.take_over(first.id, operator=desk.olga)
    suggest_reply(first.id)
    count_turns()

    assert (second.ask("Hi"), second.said_by("system")) == ([], [QUEUED])
    assert why_queued() == "Today's spending on models has reached its budget of 0.0008."
    with pytest.raises(Refused, match="reached its budget"):
        suggest_reply(first.id)
    with pytest.raises(Conflict, match="budget is spent"):
        ownership.hand_back(first.id, operator=desk.olga)

    assert "budget of 240 tokens is spent" in submit(root, budget, cost_per_day="", tokens_per_day=240).text
    submit(root, budget, tokens_per_day="1,000")
    wishes.leave_queue(second.id)
    second.until("message", role="agent", text="Back again.")


def test_judges_and_discarded_turns_count_and_an_erased_chat_ends_quietly(desk, model, caplog):
    Rule.objects.create(
        team=desk.team, name="Rude", kind="judge", stage="input", action="flag", question="Rude?"
    )
    publish_team(desk.team, by=None)
    for end in (
        lambda chat: ownership.take_over(chat.id, operator=desk.olga),
        lambda chat: Conversation.objects.filter(pk=chat.id).delete(),
    ):
        model.will("No", answer(pause := Pause(), "Too late."))
        chat = desk.chat()
        chat.post("Hi")
        pause.wait_until_reached()
        end(chat)
        beat()
        settle()
    count_turns()
    assert Turn.objects.get().outcome == "stopped"
    assert (today().used.tokens, today().used.cost) == (120 + ASSUMED_TOKENS, pytest.approx(0.0004 + 0.008))
    assert not [record for record in caplog.records if record.name.startswith(("celery", "support.turns"))]


def test_a_day_ends_at_midnight_in_the_desks_time_zone(db, monkeypatch):
    DeskSettings.objects.create(pk=1, time_zone="Asia/Shanghai")
    Budget.objects.create(pk=1, tokens_per_day=100)
    evening, midnight = datetime(2027, 1, 4, 15, 59, tzinfo=UTC), datetime(2027, 1, 4, 16, tzinfo=UTC)
    monkeypatch.setattr(timezone, "now", lambda: evening)
    record_charges([(evening, 100, 0)])
    assert spent_day()
    assert Budget.current().spent_until == datetime(2027, 1, 5, tzinfo=ZoneInfo("Asia/Shanghai"))
    monkeypatch.setattr(timezone, "now", lambda: midnight)
    assert not spent_day()
    record_charges([(evening, 5, 0), (midnight, 7, 0)])
    assert dict(Day.objects.values_list("date", "tokens")) == {date(2027, 1, 4): 105, date(2027, 1, 5): 7}


def test_a_call_to_the_rehearsal_model_that_is_cut_off_costs_nothing():
    cut_off = Step("model", "triage", REHEARSAL.model, REHEARSAL.name)
    assert charge_for([cut_off], {"": REHEARSAL}) == (ASSUMED_TOKENS, 0)
