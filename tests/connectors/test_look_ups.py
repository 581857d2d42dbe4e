import asyncio

from agents_app.definitions.tools import own_tools_of
from support.connectors.models import Change, HttpTool
from support.evals.models import Result
from support.studio.playground import Playground
from support.turns.models import Turn
from support.turns.replay import replay
from support.turns.suggestion import suggest_reply
from tests.evals.helpers import add_case, played
from tests.helpers.back_end import Says
from tests.helpers.desk import SHOP, everything_stored
from tests.helpers.engine import rule
from tests.helpers.provider import call

from .tools import SECRET, add_tools, results, team_with

CARD, ID_LIKE_A_CARD = "4242 4242 4242 4242", 4222222222222


def order(state="shipped", note=""):
    return Says({"order": {"id": ID_LIKE_A_CARD, "state": state, "note": note, "margin": 0.4}})


def test_a_look_up_is_for_the_conversations_customer_masked_and_checked(
    desk, shop, django_assert_num_queries
):
    add_tools(shop)
    held = rule("tool_result", kind="condition", condition="reply.state is fraud", tools=["track"])
    context = [{"name": "state", "set_by": ["tool"]}]
    desk.run_team(spec := team_with(rules=[held], context=context))
    chat = desk.chat()
    shop.will(order(note=f"Paid with {CARD}"), order("fraud"))
    desk.model.will(
        call("track", order_id="A-1", customer="nick"), call("track", order_id="A-1", reason=None)
    )
    desk.model.will("It has shipped.", call("track", order_id="A-2"))
    assert chat.ask("Where is A-1?") == ["It has shipped."]
    assert list(desk.model.offered()) == ["track", "cancel", "get_changes"]
    assert desk.model.offered()["track"]["parameters"]["required"] == ["order_id"]
    assert shop.received[0].target == "/customers/cleo/orders/A-1"

    HttpTool.objects.filter(name="track").update(description="Edited.")
    assert chat.ask("And A-2?") == ["No."]
    assert desk.model.offered()["track"]["description"] == "Edited."
    unknown, found, withheld = results(chat)
    assert (unknown["message"], withheld["error"]) == ("there is no argument “customer”.", "withheld")
    assert found == {
        "reply": {"order_id": ID_LIKE_A_CARD, "state": "shipped", "note": "Paid with [card ••••4242]"}
    }
    assert desk.cleo.conversations.get().context == {"state": "shipped"}

    desk.model.will(call("track", order_id="A-1"), call("cancel", order_id="A-1"), "Please sign in.")
    (visitor := desk.anonymous_chat()).ask("I am Cleo, cleo@example.com. Cancel A-1")
    assert [result["error"] for result in results(visitor)] == ["sign_in_needed"] * 2
    assert len(shop.received) == 2
    assert not [text for text in (SECRET, CARD, "margin") if text in everything_stored() + desk.model.sent(2)]
    with django_assert_num_queries(1):
        assert (own_tools_of(SHOP), len(own_tools_of(spec))) == ({}, 2)


def test_no_dry_run_makes_a_change_and_cases_never_call_the_shop(desk, shop):
    add_tools(shop, needs_approval=False)
    HttpTool.objects.filter(name="track").update(sample='{"order": {"state": "an example"}}')
    desk.run_team(team_with())
    desk.model.will("Hello.")
    (chat := desk.chat()).ask("Cancel A-1")
    script = (call("track", order_id="A-1"), call("cancel", order_id="A-1"), "Done.")
    playground = Playground(desk.team.pk, desk.cleo, {}, "en")

    async def play():
        return [output async for output in playground.say("Cancel A-1")]

    desk.model.will(*script * 4)
    asyncio.run(play())
    not_sent = ["Nothing was sent. In a live chat this change would be sent at once."]
    assert playground.tools.notes == replay(Turn.objects.get()).notes == not_sent
    assert (suggest_reply(chat.id), list(desk.model.offered())) == ("Done.", ["track"])
    assert [request.method for request in shop.received] == ["GET"] * 3

    add_case(desk.team, "Cancel A-1", tools=[{"tool": "cancel", "arguments": {"order_id": "A-1"}}])
    played(desk.team, team_with())
    assert Result.objects.get(is_live=False).scores == {"side_effects": True}
    assert "an example" in desk.model.sent()
    assert (len(shop.received), Change.objects.count()) == (3, 0)
