from html import unescape

from support.conversations.models import Customer, Event
from support.identity.models import OrderClaim
from support.refunds.models import Refund
from support.turns.models import Turn
from tests.helpers.engine import rule, team
from tests.helpers.provider import call, hand_off, refund
from tests.helpers.queue import act, change, configure, queued, row


def test_a_suggestion_reads_orders_but_neither_sends_nor_spends(desk, model):
    chat = queued(desk, "Refund ORD-1, please")
    act(desk.olga, chat, "take-over")
    act(desk.olga, chat, "note", text="For staff only")
    before = list(Event.objects.values()), row(chat).agent
    text = 'It was **delivered**, see [the "policy"](https://example.com/p).'
    model.will(hand_off("refunds"), call("get_order", order_id="ORD-1"), refund("ORD-1", 5), text)
    answer = act(desk.olga, chat, "suggest")
    assert 'data-suggestion="It was delivered, see the &quot;policy&quot; (https://example.com/p)."' in answer
    assert "1000.00" in model.sent()
    assert "For staff only" not in model.sent()
    assert not {"request_refund", "withdraw_refund", "open_ticket", "escalate"} & model.offered().keys()
    assert (list(Event.objects.values()), row(chat).agent) == before
    assert not Refund.objects.exists()
    assert list(Turn.objects.values_list("outcome", "output_tokens")) == [("suggested", 80)]


def test_it_answers_the_latest_message_even_if_that_has_had_a_reply(desk, model):
    chat = desk.chat()
    assert "nothing to answer" in act(desk.olga, chat, "suggest")
    model.will("No idea.", "Try this.")
    chat.ask("How do I wash it?")
    assert "Try this." in act(desk.olga, chat, "suggest")
    assert model.said_by("user") == ["How do I wash it?"]


def test_it_sees_only_the_orders_that_a_guest_has_proved(desk, model):
    chat = queued(desk, "ORD-1 and ORD-2, cleo@example.com", Customer.objects.create())
    change(chat, agent="orders")
    OrderClaim.objects.create(conversation=row(chat), order=desk.order)
    model.will(call("get_order", order_id="ORD-1"), call("get_order", order_id="ORD-2"), "Done.")
    act(desk.olga, chat, "suggest")
    assert ["error" in result for result in model.said_by("tool")] == [False, True]


def test_rules_hold_and_a_failure_says_why(desk, model):
    routes = [{"name": "Legal", "keywords": ["lawyer"], "to_person": True}]
    desk.run_team(team(rules=[rule("output", "guarantee")], routes=routes, instructions="x" * 20_000))
    chat = queued(desk, "My lawyer will call")
    model.will("We guarantee it.")
    assert 'data-suggestion="No."' in act(desk.olga, chat, "suggest")
    assert "no reply to suggest. Please write your own. The model gave no answer" in unescape(
        act(desk.olga, chat, "suggest")
    )


def test_none_is_made_while_the_agents_are_paused(desk, model):
    configure(are_agents_paused=True)
    assert "The agents are paused." in act(desk.olga, queued(desk), "suggest")
    assert model.requests == []


def test_one_operator_may_ask_only_so_often(desk):
    chat = desk.chat()
    answers = [act(desk.olga, chat, "suggest") for _ in range(11)]
    assert ["too many" in each for each in answers[-2:]] == [False, True]
