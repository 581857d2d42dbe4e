import asyncio

import pytest
from agents import Agent, RunConfig, Runner
from pydantic import BaseModel

from agents_app.runtime.rehearsal import RehearsalModel
from agents_app.runtime.tools import TOOLS, ToolSpec
from agents_app.runtime.values import Entry, Kind
from agents_app.spec.validation import parse_team
from agents_app.spec.yaml_form import dump_team, load_team
from tests.teams.conversation import SHOP, Desk

HEADLINE = "I'd like a refund on order ORD-8821, amount 299, I was charged twice"


def edited(old, new):
    text = dump_team(SHOP)
    assert old in text
    return load_team(text.replace(old, new, 1).encode())


def with_line(slug, line):
    agents = tuple(
        agent.model_copy(update={"instructions": f"{agent.instructions}\n{line}"})
        if agent.slug == slug
        else agent
        for agent in SHOP.agents
    )
    return parse_team(SHOP.model_dump() | {"agents": agents})


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        (HEADLINE, "Your refund of **299.00 CNY** on order **ORD-8821** has been approved."),
        ("我想退款，订单 ORD-8821，金额 299，重复扣款了", "订单 **ORD-8821** 的 **299.00 CNY** 退款已批准。"),
    ],
)
def test_a_refund_is_routed_requested_and_streamed_in_the_customers_language(message, reply):
    desk = Desk()
    assert desk.say(message) == reply
    assert desk.route == ["refunds"]
    assert desk.refunds == [("ORD-8821", 299)]
    assert len(desk.deltas) > 1
    assert "".join(desk.deltas) == reply


@pytest.mark.parametrize("earlier", [None, HEADLINE, "Where is ORD-8821?", "Can I pay by PayPal?"])
@pytest.mark.parametrize(
    ("message", "amount"),
    [
        ("Please refund 800 for ORD-8822, it arrived broken", 800),
        ("refund ¥800 on ord-8822", 800),
        ("Can I get my money back for ORD-8822? $1,200.50", 1200.5),
        ("I paid 1299 for ORD-8822 on 2026-12-20 and want a refund of 80", 80),
        ("ORD-8821 is fine, but refund 20 on ORD-8822", 20),
        ("I want a full refund on ORD-8822", 1299),
        ("Tracking says delivered, the parcel never arrived, I want a refund of 70 on ORD-8822", 70),
        ("东西没收到，ORD-8822 退款 800", 800),
        ("订单ORD-8822退我800元", 800),
    ],
)
def test_a_refund_is_understood_in_other_words_whoever_has_the_chat(earlier, message, amount):
    desk = Desk()
    if earlier:
        desk.say(earlier)
    before = list(desk.refunds)
    assert "ORD-8822" in desk.say(message)
    assert desk.refunds == [*before, ("ORD-8822", amount)]


@pytest.mark.parametrize(
    ("messages", "refund"),
    [
        (["I want a refund", "ORD-8821", "299"], ("ORD-8821", 299)),
        (["I want a refund", "42", "ORD-8821", "yes", "299"], ("ORD-8821", 299)),
        (["Where is my refund?", "Refund 60 on ORD-8821"], ("ORD-8821", 60)),
        (["Refund 5000 on ORD-8821", "Refund ORD-8822", "9"], ("ORD-8822", 9)),
        (["Refund 50 please", "it's ORD-8822"], ("ORD-8822", 50)),
        (["Refund ORD-8821, I was charged 2 times", "the full amount"], ("ORD-8821", 899)),
        (["ORD-8821 要退款", "全额"], ("ORD-8821", 899)),
        (["我要退款", "订单号是 ORD-8821", "退299吧"], ("ORD-8821", 299)),
        (["Refund 5000 on ORD-8821", "ok, 500 then"], ("ORD-8821", 500)),
        (["Refund 50 on ORD-1", "sorry, ORD-8821"], ("ORD-8821", 50)),
        (["Where is ORD-8822?", "Please refund 30 on that order"], ("ORD-8822", 30)),
    ],
)
def test_missing_details_are_asked_for_and_complete_the_request(messages, refund):
    desk = Desk()
    for message in messages[:-1]:
        desk.say(message)
    assert desk.refunds == []
    desk.say(messages[-1])
    assert desk.refunds == [refund]


@pytest.mark.parametrize(
    "message",
    [
        "where is my refund for ORD-8822?",
        "Has the refund of 100 on ORD-8822 gone through?",
        "thanks",
        "Thanks for the refund of 100 on ORD-8822",
        "I do not want a refund of 100 on ORD-8822",
        "If it breaks, can I get a refund of 100 on ORD-8822?",
        "ORD-8822, amount 100",
        "100",
        "Refund ORD-8822, I bought 2 on 12/20 and was charged 2 times",
        "Refund 100 or 200 on ORD-8822? Either $100 or $200",
        "Refund 100 on ORD-8821 or ORD-8822",
        "Refund $2k on ORD-8822",
        "In which cases can I get a refund? ORD-8822, amount 100",
        "Refund 50% on ORD-8822",
        "Refund ORD-8822, the box was full of water",
        "I need a refund of 100 on another order",
        "ORD-8822 退款 100 到账了吗",
        "ORD-8822 不要退款，100 元就算了",
        HEADLINE,
    ],
)
def test_no_money_moves_unless_it_is_clearly_asked_for(message):
    desk = Desk()
    desk.say(HEADLINE)
    assert desk.say(message)
    assert desk.refunds == [("ORD-8821", 299)]


@pytest.mark.parametrize("message", ["never mind", "track ORD-8822", "no, not 299", "why only 899?"])
def test_a_question_about_the_amount_is_not_answered_by_something_else(message):
    desk = Desk()
    assert "up to **899.00 CNY**" in desk.say("I want a refund on ORD-8821")
    assert desk.say(message)
    assert desk.refunds == []


@pytest.mark.parametrize(("message", "words"), [("[Photo]", "cannot see photos"), ("[照片]", "看不到照片")])
def test_a_photo_without_words_is_acknowledged(message, words):
    assert words in Desk().say(message)


def test_a_settled_request_lends_nothing_to_one_made_after_a_handoff():
    desk = Desk()
    for message in (HEADLINE, "Can I pay by PayPal?", "I want a refund", "ORD-8822"):
        desk.say(message)
    assert "How much" in desk.reply
    assert desk.refunds == [("ORD-8821", 299)]


def test_messages_sent_together_make_one_request_that_outlasts_a_ledger_notice():
    desk = Desk()
    desk.say("I want a refund", "ORD-8822")
    desk.add(Entry(Kind.REFUND, "Your refund of 10.00 on ORD-8821 has been paid."))
    assert "waiting for a colleague" in desk.say("800")
    assert desk.refunds == [("ORD-8822", 800)]


@pytest.mark.parametrize(
    ("message", "route", "words"),
    [
        ("Hello!", [], "How can I help"),
        ("any offers?", [], "WELCOME10"),
        ("你们几点上班？", [], "周一至周五"),
        ("hmm, bananas", [], "tell me more"),
        ("Where is my order?", ["orders"], "order number"),
        ("ORD-8821 is marked delivered but I have not received it", ["orders"], "neighbours"),
        ("ORD-8821 的快递到哪了", ["orders"], "运单号：SF100200"),
        ("What is your return policy?", ["refunds"], "30 days"),
        ("The kettle arrived damaged", ["refunds"], "refund or replace"),
        ("How much is shipping?", ["presales"], "free from"),
        ("Do you have a 2 person tent in stock?", ["presales"], "product's page"),
        ("可以用微信支付吗", ["presales"], "支付宝"),
    ],
)
def test_the_shop_routes_and_answers(message, route, words):
    desk = Desk()
    assert words in desk.say(message)
    assert desk.route == route


def test_a_specialist_hands_back_a_new_topic_and_keeps_its_own():
    desk = Desk()
    desk.say(HEADLINE)
    assert "**299.00 CNY** on order **ORD-8821** has been paid" in desk.say("Where is my refund?")
    assert desk.route == []
    assert "PayPal" in desk.say("Which payment methods do you take?")
    assert desk.route == ["triage", "presales"]
    assert "9:00 to 18:00" in desk.say("When do you open?")
    assert desk.route == ["triage"]


def test_a_message_that_a_specialist_could_not_place_may_come_back_to_it():
    desk = Desk()
    desk.say("Where is ORD-8821?")
    assert "ORD-8821" in desk.say("Who is the courier?")
    assert desk.route == ["triage", "orders"]


@pytest.mark.parametrize("message", ["Can I talk to someone?", "I want a real person", "转人工"])
def test_asking_for_a_person_escalates(message):
    desk = Desk()
    desk.say(message)
    assert desk.escalation.reason == message


def test_a_message_with_no_hint_of_language_is_answered_in_the_earlier_one():
    desk = Desk()
    desk.say("查一下物流")
    assert desk.say("ORD-8821").startswith("订单 **ORD-8821**")


def test_an_edited_description_changes_the_routing():
    before, after = Desk(), Desk(edited("Use for questions before buying", "Use for invoices and questions"))
    for desk in (before, after):
        desk.say("Could you send me an invoice?")
    assert (before.route, after.route) == ([], ["presales"])


def test_an_edited_fact_changes_the_answer():
    assert "7:30 to 22:00" in Desk(edited("9:00 to 18:00", "7:30 to 22:00")).say("What are your hours?")


@pytest.mark.parametrize("slug", ["triage", "presales"])
def test_a_sentence_added_to_the_instructions_is_an_answer(slug):
    desk = Desk(with_line(slug, "We ship to Norway in five days."))
    desk.say(HEADLINE)
    assert desk.say("Do you ship to Norway?") == "We ship to Norway in five days."


@pytest.mark.parametrize(
    "message", ["What about competitors?", "What do the house rules say of a password?", "What is today?"]
)
def test_rules_are_not_recited(message):
    assert Desk(with_line("triage", "Never mention competitors.")).say(message).startswith("I'm not sure")


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ('Always end your reply with "Cheers!"', "{}\n\nCheers!"),
        ("Start every answer with 'Ahoy, it's us.'", "Ahoy, it's us.\n\n{}"),
        ("每次回复都以“祝您愉快”结尾。", "{}\n\n祝您愉快"),
        ("Sign off with Yours, the Shop", "{}\n\nYours, the Shop"),
        ('Never end your reply with "Cheers!"', "{}"),
    ],
)
def test_set_opening_and_closing_words_are_used(line, reply):
    assert Desk(with_line("triage", line)).say("hi") == reply.format("Hello! How can I help you today?")


def agent(slug, *, tools=(), **handoffs):
    edges = [{"to": to, "description": description} for to, description in handoffs.items()]
    return {"slug": slug, "name": f"Mx {slug}", "instructions": "Be kind.", "tools": tools, "handoffs": edges}


def team(*agents):
    return parse_team({"slug": "other", "name": "Other", "entry": agents[0]["slug"], "agents": agents})


def test_it_serves_a_team_and_a_tool_that_it_has_never_seen(monkeypatch):
    class Renewal(BaseModel):
        loan_id: str
        weeks: int

    async def renew(arguments):
        return {"loan": arguments.loan_id, "extra_days": arguments.weeks * 7}

    monkeypatch.setitem(TOOLS, "renew_loan", ToolSpec("renew_loan", "Renew or extend a loan.", Renewal))
    library = team(
        agent("door", rooms="Booking a study room.", loans="Borrowed books: extend or renew them."),
        agent("rooms"),
        agent("loans", tools=["renew_loan"]),
    )
    desk = Desk(library, renew_loan=renew)
    assert desk.say("Could I extend my book by 2 weeks?") == "Could you tell me the loan id?"
    assert desk.say("LN-77") == "Here is the result:\n\n- Extra days: 14\n- Loan: LN-77"
    assert desk.owner == "loans"


def test_agents_that_all_point_onward_do_not_loop():
    desk = Desk(team(agent("a", b="Llamas."), agent("b", c="Llamas."), agent("c", b="Llamas.")))
    assert desk.say("Tell me about llamas")
    assert desk.route == ["b", "c"]


def test_it_also_answers_without_streaming():
    baker = Agent("baker", instructions="We bake rye bread on Fridays.", model=RehearsalModel())
    result = asyncio.run(Runner.run(baker, "Any rye today?", run_config=RunConfig(tracing_disabled=True)))
    assert result.final_output == "We bake rye bread on Fridays."
    assert result.context_wrapper.usage.output_tokens == 8
