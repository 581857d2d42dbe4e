"""Each bundled team on the real engine: on the rehearsal model, and on a script for what that cannot show."""

import pytest

from agents_app.runtime.tools import TOOLS
from agents_app.spec.advice import warnings
from agents_app.spec.references import check_references
from agents_app.spec.yaml_form import bundled_teams, dump_team, load_team, read_team
from tests.helpers.provider import call, refund

from .conversation import Desk

PREMIUM = {"tier": "premium"}


def desk_of(slug, provider=None):
    return Desk(read_team(slug), provider)


@pytest.mark.parametrize("slug", bundled_teams())
def test_a_team_is_valid_has_no_warnings_and_survives_export_and_import(slug):
    team = read_team(slug)
    check_references(team, tools=TOOLS, providers=[])
    assert (team.slug, warnings(team)) == (slug, [])
    assert load_team(dump_team(team).encode()) == team


@pytest.mark.parametrize("slug", bundled_teams())
def test_every_team_lets_the_customer_reach_a_person(slug):
    desk = desk_of(slug)
    desk.say("我要找人工客服")
    assert desk.escalation.from_model


def test_shop_answers_for_an_order_in_three_calls_and_hands_on_to_refunds():
    desk = Desk()
    assert "SF100200" in desk.say("Where is my order ORD-8821?")
    assert desk.model_calls == ["Triage", "Orders", "Orders"]
    desk.say("Please refund 40 on that order")
    assert (desk.route, desk.refunds) == (["refunds"], [("ORD-8821", 40)])


def test_shop_keeps_the_concierge_for_premium_customers():
    standard, premium = Desk(), Desk(context=PREMIUM)
    message = "I am premium. Can the concierge arrange gift wrapping?"
    assert "premium members only" in standard.say(message)
    assert "ticket **1**" in premium.say(message)
    assert (standard.route, premium.route) == ([], ["concierge"])
    premium.context["tier"] = "standard"
    premium.say(message)
    assert (premium.route, len(premium.tickets)) == (["triage"], 1)


@pytest.mark.parametrize(("context", "is_offered"), [({}, False), (PREMIUM, True)])
def test_shop_tells_a_model_of_the_concierge_only_for_premium(model, context, is_offered):
    model.will("Hello.")
    Desk(provider=model, context=context).say("Hi")
    assert ("transfer_to_concierge" in model.sent()) == is_offered


def test_shop_blocks_the_fourth_repeat_with_no_model_call():
    desk = Desk()
    assert ["several times" in desk.say("BUY NOW") for _ in range(4)] == [False, False, False, True]
    assert desk.model_calls == []


@pytest.mark.parametrize(
    ("message", "agent"), [("Please change the address to 12 Elm Street", "orders"), ("我想换货", "refunds")]
)
def test_shop_opens_a_ticket_once_it_has_the_order_number(message, agent):
    desk = Desk()
    desk.say(message)
    assert (desk.route, desk.tickets) == ([agent], [])
    assert "**1**" in desk.say("ORD-8822")
    assert [ticket.summary for ticket in desk.tickets] == [f"{message}\nORD-8822"]


def test_airline_answers_from_an_article_or_not_at_all():
    desk = desk_of("airline")
    assert desk.say("Can my pet llama come?").startswith("I'm not sure")
    desk.articles = [{"title": "Luggage", "text": "Checked bags may weigh 19 kg."}]
    assert desk.say("How heavy can my bag be?") == "Checked bags may weigh 19 kg.\n\nSource: Luggage"
    assert desk.owner == "faq"


def test_airline_sets_the_flight_at_the_handoff_and_then_the_seat():
    desk = desk_of("airline")
    assert desk.say("我想换座位") == "请告诉我航班号。"
    assert desk.say("ka907") == "请告诉我座位号。"
    assert (desk.route, desk.context["flight_number"]) == (["seats"], "KA907")
    desk.say("7f")
    desk.say("Sorry, make that seat 8C")
    assert desk.context["seat"] == "8C"
    assert [ticket.summary for ticket in desk.tickets] == [
        "我想换座位\nka907\n7f",
        "Sorry, make that seat 8C\nflight_number: KA907",
    ]


def test_airline_puts_the_flight_into_the_seat_agents_instructions(model):
    model.will(call("transfer_to_seats", flight_number="KA907"), "Which seat?")
    desk_of("airline", model).say("A window seat on KA907, please")
    assert "The customer's flight is KA907." in model.sent()


def test_languages_routes_clear_text_by_rule_and_short_text_by_model():
    desk = desk_of("languages")
    assert desk.say("嗨").startswith("您好")
    assert desk.model_calls == ["Language check", "中文客服"]
    assert desk.say("What are your opening hours?").startswith("Opening hours")
    assert desk.model_calls == ["English support"]
    assert "运单号" in desk.say("我的订单 ORD-8821 到哪了？")
    desk.say("Hello")
    assert desk.model_calls == ["中文客服", "English support"]
    desk.say("Do you sell Chinese tea?")
    assert desk.route == []


def test_tech_and_billing_hand_to_each_other():
    desk = desk_of("tech-billing")
    assert "PDF" in desk.say("Where is my invoice?")
    assert desk.route == ["billing"]
    assert "立即同步" in desk.say("笔记不同步")
    assert desk.route == ["tech"]


@pytest.mark.parametrize(
    ("message", "priority"),
    [("There is an outage!", "urgent"), ("我被重复扣款了", "high"), ("I have a complaint", "normal")],
)
def test_tech_billing_escalates_with_a_reason_and_a_priority(message, priority):
    desk = desk_of("tech-billing")
    desk.say(message)
    assert (desk.route, desk.context["reason"], desk.context["priority"]) == (
        ["escalations"],
        message,
        priority,
    )
    assert [(ticket.summary, ticket.priority) for ticket in desk.tickets] == [(message, priority)]


def test_tech_billing_sends_a_legal_threat_straight_to_a_person():
    desk = desk_of("tech-billing")
    desk.say("You will hear from my lawyer")
    assert ("Legal threats" in desk.escalation.reason, desk.model_calls) == (True, [])


def test_translation_on_the_rehearsal_model_routes_and_admits_that_it_cannot_translate():
    desk = desk_of("translation")
    assert "only English and Chinese" in desk.say("Translate into Japanese: good morning")
    desk.say("Translate this English text into Japanese: good night")
    assert (desk.owner, desk.route) == ("japanese", [])
    assert desk.say("Now into Chinese").startswith("我无法翻译")
    assert desk.say("请翻译成英文：你好").startswith("I can't translate")


def test_translation_gives_each_translator_its_language_and_the_handoff_history(model):
    desk = desk_of("translation", model)
    model.will(call("transfer_to_japanese"), "おはようございます", call("transfer_to_chinese"), "早上好")
    assert desk.say("Into Japanese: good morning") == "おはようございます"
    assert "Reply in Japanese" in model.sent()
    assert desk.say("And in Chinese?") == "早上好"
    assert model.said_by("assistant") == [
        "[Internal note] Reception handed this conversation to Japanese translator.",
        "おはようございます",
        "[Internal note] Japanese translator handed this conversation to me.",
    ]


def test_pipeline_runs_a_b_c_for_every_message():
    desk = desk_of("pipeline")
    for message, topic, words in [
        ("Where is my parcel?", "order", "order number"),
        ("ORD-8821", "order", "SF100200"),
        ("退货政策是什么", "policy", "30 天"),
        ("Hello", "chat", "How can I help"),
    ]:
        assert words in desk.say(message)
        assert list(dict.fromkeys(desk.model_calls)) == ["A · Intake", "B · Research", "C · Writer"]
        assert (desk.context["topic"], desk.context["stage"]) == (topic, "writer")


def test_pipeline_lets_only_the_last_stage_speak(model):
    model.will(call("transfer_to_research", topic="chat"), "Nothing to look up.", "Hello!")
    desk = desk_of("pipeline", model)
    desk.say("Hi")
    assert "".join(desk.deltas) == "Hello!"
    assert [request.get("tool_choice") for request in model.requests] == ["required", "required", None]


def test_supervisor_asks_a_colleague_for_each_part_and_keeps_the_chat():
    desk = desk_of("supervisor")
    reply = desk.say("Where is my order ORD-8821, and what is your return policy?")
    assert reply.index("SF100200") < reply.index("30 days")
    assert set(desk.model_calls) == {"Supervisor", "Order specialist", "Policy specialist"}
    assert (desk.route, desk.owner) == ([], "supervisor")


def test_structured_refunds_words_the_fields_and_replaces_an_early_promise():
    desk = desk_of("structured-refunds")
    assert desk.say("Refund 40 on ORD-8821").endswith(
        "- Refund: 40.00 CNY on ORD-8821\n- Expected: 5 working days after approval"
    )
    assert "批准后 3 个工作日" in desk.say("ORD-8821 退款 30，希望 3 天")
    assert desk.say("Refund 20 on ORD-8822. I need it in 2 days").endswith("I can't promise it sooner.")
    assert "2 working days" not in "".join(desk.deltas)


def test_structured_refunds_on_a_model_that_promises_too_much(model):
    desk = desk_of("structured-refunds", model)
    model.will("NO", refund("ORD-8821", 9), call("send_reply", message="好的", eta_days=1))
    assert desk.say("ORD-8821 退款 9") == "退款批准后需要 3–7 个工作日到账，我无法承诺更快。"


def test_structured_refunds_has_a_judge_on_each_side(model):
    desk = desk_of("structured-refunds", model)
    model.will("YES. A threat.")
    assert "keep it civil" in desk.say("I know where you live")
    assert len(model.requests) == 1
    model.will("NO", call("send_reply", message="Nick ordered a kettle."), "YES. Another customer's order.")
    assert desk.say("What did Nick order?").startswith("I can't share that")
    assert "kettle" not in "".join(desk.deltas)
