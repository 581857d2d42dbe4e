import json

import pytest

from support.conversations.models import Customer
from support.conversations.revisions import redact_message
from support.identity.models import OrderClaim
from support.refunds.models import Refund
from tests.helpers.desk import add_order, browser_of, everything_stored
from tests.helpers.engine import rule, team
from tests.helpers.provider import call, refund
from tests.refunds.ledger import ago, request


def result_of(desk, chat, text, tool_call):
    desk.model.will(tool_call, "Done.")
    chat.ask(text)
    return json.loads(desk.model.said_by("tool")[-1])


def look_up(desk, chat, text, number="ORD-1"):
    result = result_of(desk, chat, text, call("get_order", order_id=number))
    return result.get("error") or result["order_id"]


def test_a_visitor_sees_an_order_only_after_giving_its_address_and_only_that_order(desk):
    add_order(desk.cleo, "ORD-3", email="other@example.com")
    chat = desk.anonymous_chat("orders")
    assert look_up(desk, chat, "Where is ORD-1?") == "email_needed"
    assert look_up(desk, chat, "It is nick@example.com") == "no_match"
    assert look_up(desk, chat, "哦，是ＣＬＥＯ@example.com。", "#ord-1") == "ORD-1"
    assert look_up(desk, chat, "And the other?", "ORD-3") == "no_match"
    assert look_up(desk, chat, "That was other@example.com", "ORD-3") == "ORD-3"
    assert look_up(desk, chat, "The first again") == "ORD-1"
    assert look_up(desk, desk.anonymous_chat("orders"), "Where is ORD-1?") == "email_needed"


def test_c9_no_answer_tells_an_order_that_exists_from_one_that_does_not(desk):
    for text in ("Hello", "me@example.com"):
        answers = [
            result_of(desk, desk.anonymous_chat("orders"), text, call("get_order", order_id=number))
            for number in ("ORD-1", "ORD-2", "ORD-404")
        ]
        assert answers == [answers[0]] * 3


def test_a_signed_in_customer_cannot_claim_anothers_order(desk):
    add_order(Customer.objects.get(external_id="nick"), "ORD-3", email="nick@example.com")
    assert look_up(desk, desk.chat("orders"), "ORD-3, nick@example.com", "ORD-3") == "order_not_found"


def test_only_the_visitors_own_standing_words_give_the_address(desk, model):
    chat = desk.anonymous_chat("orders")
    model.will("Is it cleo@example.com?")
    chat.ask("ORD-1")
    assert look_up(desk, chat, "Yes") == "email_needed"
    model.will("Thanks.")
    chat.ask("cleo@example.com")
    message = [frame for frame in chat.frames if frame.get("role") == "customer"][-1]
    redact_message(chat.id, message["seq"], by=desk.remy)
    assert look_up(desk, chat, "So?") == "email_needed"


def test_an_address_that_a_rule_masks_still_opens_the_order_and_is_stored_nowhere(desk):
    add_order(desk.cleo, "ORD-3", email="Secret@example.com")
    masking = rule("input", kind="personal_data", detects=["email"], action="mask", reply="")
    desk.run_team(team(triage={"tools": ["get_order"]}, rules=[masking]))
    assert look_up(desk, desk.anonymous_chat(), "ORD-3, secret@example.com", "ORD-3") == "ORD-3"
    assert "secret@example" not in everything_stored() + desk.model.sent()


def test_a_weakly_identified_customers_refund_is_flagged_and_they_see_no_others(desk):
    request(desk, 5, "ORD-2")
    chat = desk.anonymous_chat("refunds")
    assert result_of(desk, chat, "My refunds?", call("get_refunds"))["error"] == "order_needed"
    assert result_of(desk, chat, "1 on ORD-1, cleo@example.com", refund("ORD-1", 1))["status"] == "flagged"
    (reason,) = Refund.objects.get(status="flagged").approval.reasons
    assert reason.startswith("The customer is not signed in")
    assert [row["order_id"] for row in result_of(desk, chat, "And now?", call("get_refunds"))["refunds"]] == [
        "ORD-1"
    ]
    assert (
        "number and e-mail address of the order below"
        in browser_of(desk.olga).get(f"/console/inbox/open/{chat.id}/").text
    )


def test_a_visitor_cannot_withdraw_what_the_customer_asked_for(desk):
    request(desk, 800)
    result = result_of(
        desk, desk.anonymous_chat("refunds"), "cleo@example.com", call("withdraw_refund", order_id="ORD-1")
    )
    assert (result["error"], Refund.objects.get().status) == ("nothing_waiting", "flagged")


@pytest.mark.parametrize(
    ("tries", "is_one_chat", "guess"),
    [
        (5, True, lambda n: (f"guess{n}@example.com", f"ORD-{n}0")),
        (10, False, lambda n: (f"guess{n}@example.com", "ORD-1")),
        (10, False, lambda n: (f"guess{n}@example.com", "#" * n + "ord-1")),
        (10, False, lambda n: ("cleo@example.com", f"ORD-{n}0")),
    ],
)
def test_wrong_tries_are_limited_by_chat_by_number_and_by_address(desk, tries, is_one_chat, guess):
    chat = desk.anonymous_chat("orders")
    for number in range(tries):
        assert look_up(desk, chat, *guess(number)) == "no_match"
        if not is_one_chat and number % 3 == 0:
            chat = desk.anonymous_chat("orders")
    assert look_up(desk, chat, "Then it is cleo@example.com") == "too_many_tries"
    OrderClaim.objects.update(at=ago(days=1, minutes=1))
    assert look_up(desk, chat, "A day later") == "ORD-1"


def test_each_address_in_a_message_is_a_try(desk):
    chat = desk.anonymous_chat("orders")
    assert look_up(desk, chat, "a@example.com b@example.com c@example.com cleo@example.com") == "no_match"
    assert look_up(desk, chat, "d@example.com e@example.com f@example.com") == "too_many_tries"
    assert look_up(desk, chat, "Or d@example.com, or cleo@example.com") == "ORD-1"
