"""Context, rules and the new tools in live chats: what is stored, and what it does to money."""

import pytest

from support.conversations.models import Conversation, Customer, Event
from support.conversations.ownership import hand_back, resolve, take_over
from support.conversations.revisions import redact_message
from support.knowledge.models import Article
from support.refunds.models import Refund
from support.tickets.models import Ticket
from support.turns.models import Turn
from tests.helpers.admin import errors_of, submit
from tests.helpers.desk import add_order, browser_of, everything_stored, settle, staff
from tests.helpers.engine import rule, team
from tests.helpers.provider import answer, call, hand_off, refund

from .inspection import state

CONTEXT = [
    {"name": "tier", "type": "choice", "choices": ["standard", "premium"], "default": "standard"},
    {"name": "note"},
    {"name": "seat", "set_by": ["model"]},
]
TRIAGE = {"instructions": "Tier: {{ context.tier }}.", "tools": ["set_context", "open_ticket", "search_help"]}
MASK = rule("input", "chargeback", action="mask")
JUDGE = {"kind": "judge", "question": "Is it fraud?"}


def test_the_shop_sets_context_by_customer_and_by_api_and_a_running_turn_does_not_undo_it(desk, model):
    desk.run_team(team(context=CONTEXT, triage=TRIAGE))
    root = staff("Root")
    root.is_superuser = True
    root.save()
    assert (
        "one of standard" in errors_of(submit(browser_of(root), desk.cleo, context="tier = gold"))["context"]
    )
    assert "No team has" in errors_of(submit(browser_of(root), desk.cleo, context="seat = 1A"))["context"]
    submit(browser_of(root), desk.cleo, context="tier = Premium\nnote = 4111 1111 1111 1111")
    shop = desk.api("shop")
    opening = {"customer": {"external_id": "cleo"}, "team": "test", "context": {"note": 4111111111111111}}
    chat = desk.connect(shop.post("/conversations", opening)[1]["id"])
    thinking = model.pause()
    model.will(call("set_context", field="seat", value="12A"), answer(thinking, "Done."))
    chat.send("Seat 12A")
    thinking.wait_until_reached()
    path = f"/conversations/{chat.id}/context"
    assert shop.request("PATCH", path, {"tier": None})[1]["tier"] == "standard"
    thinking.release()
    chat.until("turn.finished")
    assert "Tier: premium." in model.sent()
    expected = {"tier": "standard", "note": "[card ••••1111]", "seat": "12A", "handoff_count": 0}
    assert shop.get(path) == (200, expected)
    assert "4111" not in str(list(Customer.objects.values("context"))) + str(model.requests)
    assert "12A" not in str([frame for frame in chat.frames if frame.get("role") != "customer"])


@pytest.mark.parametrize("context", [{"tier": "gold"}, {"seat": "1A"}, {"handoff_count": 9}, {"note": ["x"]}])
def test_the_api_refuses_context_that_does_not_fit_and_opens_nothing(desk, context):
    desk.run_team(team(context=CONTEXT))
    body = {"customer": {"external_id": "cleo"}, "team": "test", "context": context}
    status, refusal = desk.api("shop").post("/conversations", body)
    assert (status, Conversation.objects.count()) == (422, 0)
    assert next(iter(context)) in refusal["detail"]


def test_only_the_shop_role_sets_context(desk):
    assert desk.api("reviewer").request("PATCH", f"/conversations/{desk.chat().id}/context", {})[0] == 403


def test_what_a_teams_rule_masks_is_never_stored_but_an_order_number_is(desk, model):
    desk.run_team(team(rules=[rule("input", kind="personal_data", detects=["phone"], action="mask")]))
    add_order(desk.cleo, "13912345678")
    model.will("Thanks.")
    chat = desk.chat()
    chat.ask("电话13800138000，订单13912345678")
    assert chat.said_by("customer") == model.said_by("user") == ["电话[phone ••••]，订单13912345678"]
    assert "13800138000" not in everything_stored()
    assert Event.objects.filter(kind="guardrail").count() == 1


@pytest.mark.parametrize(
    ("check", "verdicts", "reason"),
    [
        (rule("input", "chargeback", action="flag"), [[], []], "“Rule” flagged this conversation"),
        (rule("input", **JUDGE), [[answer("Down", status=400)], ["No"]], "“Rule” could not check"),
    ],
)
def test_a_refund_after_a_flag_or_a_failed_check_needs_a_person(desk, model, check, verdicts, reason):
    desk.run_team(team(rules=[check]))
    chat = desk.chat("refunds")
    model.will(*verdicts[0], "Which order?", *verdicts[1], refund("ORD-1", 5), "Asked.")
    chat.ask("A refund, or a chargeback")
    chat.ask("ORD-1, 5")
    assert reason in Refund.objects.get(status="flagged").approval.reasons[0]
    assert list(Turn.objects.order_by("pk").values_list("needs_review", flat=True)) == [True, False]


@pytest.mark.parametrize("stage", ["input", "tool_arguments"])
def test_a_refund_in_the_unchecked_turn_itself_is_flagged(desk, model, stage):
    desk.run_team(team(rules=[rule(stage, **JUDGE)]))
    calls = [answer("Down", status=400), refund("ORD-1", 5)]
    model.will(*(calls if stage == "input" else calls[::-1]), "Asked.")
    desk.chat("refunds").ask("Refund 5 on ORD-1")
    settle()
    assert Refund.objects.get().status == "flagged"


def test_a_customer_is_never_told_no_about_a_refund_that_was_made(desk, model):
    desk.run_team(team(rules=[rule("tool_result", "USD")]))
    model.will(refund("ORD-1", 5), "Done.")
    assert desk.chat("refunds").ask("Refund 5") == ["Done."]


@pytest.mark.parametrize(
    ("keys", "owner"),
    [
        ({"rules": [MASK, rule("input", "chargeback", action="escalate", name="Other")]}, "queue"),
        (
            {"rules": [MASK], "routes": [{"name": "R", "keywords": ["chargeback"], "to_person": True}]},
            "queue",
        ),
        ({"rules": [MASK], "refund_rules": [rule("input", "chargeback", name="Other")]}, "agent"),
    ],
)
def test_masking_a_word_switches_off_no_other_rule_about_it(desk, model, keys, owner):
    desk.run_team(team(**keys))
    model.will(hand_off("refunds"), refund("ORD-1", 5), "Done.")
    chat = desk.chat()
    chat.ask("Refund 5 on ORD-1, or a chargeback")
    assert (state(chat).owner, Refund.objects.count()) == (owner, 0)


def test_c3_a_hand_back_holds_however_long_the_chat_until_it_is_resolved(desk, model):
    desk.run_team(team(routes=[{"name": "Everyone", "to_person": True}]))
    chat = desk.chat()
    chat.ask("Hello")
    take_over(chat.id, operator=desk.olga)
    hand_back(chat.id, operator=desk.olga)
    model.will(*["Hi."] * 25)
    assert [chat.ask("More") for _ in range(25)] == [["Hi."]] * 25
    resolve(chat.id, operator=desk.olga, seen_through=10**6)
    chat.ask("Something new")
    assert state(chat).owner == "queue"


def test_a_flood_is_counted_beyond_the_history_window(desk, model):
    desk.run_team(team(rules=[rule("input", kind="flood", limit=22)]))
    model.will(*["Hi."] * 30)
    chat = desk.chat()
    assert [chat.ask(f"Message {number}") for number in range(23)] == [["Hi."]] * 22 + [["No."]]


def test_a2_the_turn_is_marked_and_reviewers_can_list_it(desk, model):
    model.will("Hello.", "I am transferring you now.", "Sorry, I am still here.")
    other, chat = desk.chat(), desk.chat()
    other.ask("Hello")
    chat.ask("I need a refund")
    assert chat.ask("Hello?") == ["Sorry, I am still here."]
    remy, listing = browser_of(desk.remy), "/admin/conversations/conversation/"
    suspects = remy.get(f"{listing}?reason=empty_transfer").context["rows"]
    assert [row.summary.pk for row in suspects] == [chat.id]
    assert "speaks of a transfer, but there was none" in remy.get(f"{listing}{chat.id}/change/").text


def test_a_ticket_is_left_and_an_article_found_while_the_chat_goes_on(desk, model):
    desk.run_team(team(context=CONTEXT, triage=TRIAGE))
    Article.objects.create(title="Exchanges", body="An exchange is free within thirty days.")
    ticket = call("open_ticket", summary="Exchange ORD-1 for size M", priority="high")
    model.will(call("search_help", query="exchange"), ticket, "Your exchange is free.")
    chat = desk.chat()
    assert chat.ask("Can I swap it?") == ["Your exchange is free.\n\nSource: Exchanges"]
    assert list(Ticket.objects.values_list("author", "priority")) == [("Triage", "high")]
    assert state(chat).owner == "agent"


def test_redaction_reaches_what_models_wrote_into_context_fields_verdicts_and_advice(desk, model):
    triage = TRIAGE | {"consults": [{"agent": "refunds", "description": "Money."}]}
    edge, judge = {"fields": [{"name": "why"}]}, rule("input", action="flag", **JUDGE)
    schema = {
        "output_schema": '{"type": "object", "properties": {"a": {"type": "string"}}}',
        "output_template": "Done.",
    }
    desk.run_team(team(context=CONTEXT, triage=triage, edge=edge, rules=[judge], refunds=schema))
    model.will(
        "Yes, SECRET",
        call("set_context", field="seat", value="SECRET"),
        call("open_ticket", summary="SECRET"),
        call("ask_refunds", question="SECRET"),
        call("send_reply", a="SECRET"),
        call("transfer_to_refunds", intent="SECRET", why="SECRET"),
        call("send_reply", a=["SECRET"]),
        call("send_reply", a="SECRET"),
    )
    chat = desk.chat()
    assert chat.ask("SECRET") == ["Done."]
    redact_message(chat.id, 1, by=desk.remy)
    assert "SECRET" not in everything_stored()


def test_redaction_reaches_a_consulted_agents_answer(desk, model):
    desk.run_team(team(triage={"consults": [{"agent": "refunds", "description": "Money."}]}))
    model.will(call("ask_refunds", question="?"), "SECRET", hand_off("refunds"), "Done.")
    chat = desk.chat()
    chat.ask("SECRET")
    redact_message(chat.id, 1, by=desk.remy)
    assert "SECRET" not in everything_stored()
