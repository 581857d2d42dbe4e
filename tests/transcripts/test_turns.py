"""Raw calls, verdicts and replays."""

from html import unescape

from django.http import QueryDict
from django.utils.html import strip_tags

from agents_app.definitions.actions import import_team
from agents_app.definitions.models import Agent
from support.conversations import wishes
from support.conversations.revisions import redact_message
from support.review.exporting import export_chunks
from support.review.filters import Filter
from support.review.models import Summary
from support.turns.models import Turn, Verdict
from support.turns.raw_calls import forget_old_raw_calls
from tests.helpers.desk import browser_of, everything_stored, settle
from tests.helpers.engine import team
from tests.helpers.provider import call, hand_off, refund
from tests.refunds.ledger import ago


def address(turn, rest):
    return f"/admin/conversations/conversation/{turn.conversation_id}/turns/{turn.pk}/{rest}/"


def words(response):
    assert response.status_code == 200
    return " ".join(unescape(strip_tags(response.text)).split())


def test_a_raw_call_tells_why_a_chat_went_where_it_did_is_masked_and_expires(desk, model):
    handoffs = [
        {"to": "orders", "description": "For parcels."},
        {"to": "refunds", "description": "For money.", "when": "handoff_count > 5"},
    ]
    rule = {
        "name": "Mail",
        "stage": "output",
        "kind": "personal_data",
        "detects": ["email"],
        "action": "mask",
    }
    agents = [
        {"slug": slug, "name": slug, "instructions": f"Be {slug}."}
        for slug in ("triage", "orders", "refunds")
    ]
    agents[0] |= {"handoffs": handoffs, "instructions": "Route well."}
    desk.run_team(team(agents=agents, rules=[rule]))
    model.will(hand_off("orders", "Card 4242\n4242 4242 4242 or 4111 1111 1111 1111"), "Ask boss@example.com")
    desk.chat().ask("My money, please")
    turn, remy = Turn.objects.get(), browser_of(desk.remy)

    first = words(remy.get(address(turn, "calls/0")))
    for part in (
        "transfer_to_orders chosen For parcels.",
        "transfer_to_refunds not offered, since this did not hold: handoff_count > 5 For money.",
        'transfer_to_orders {"intent": "Card',
        "My money, please",
        "Route well.",
    ):
        assert part in first
    assert "Ask [email ••••]" in words(remy.get(address(turn, "calls/1")))
    assert remy.get(address(turn, "calls/2")).status_code == 404
    assert [each for each in ("4242 4242", "1111 1111", "boss@") if each in everything_stored()] == []

    for days, is_kept in ((29, True), (31, False)):
        Turn.objects.update(started_at=ago(days=days))
        forget_old_raw_calls()
        page = words(remy.get(address(turn, "calls/0")))
        assert ("Route well." in page, "For parcels." in page) == (is_kept, True)


def test_no_raw_call_is_stored_when_none_is_to_be_kept(desk, model, settings):
    settings.RAW_CALL_DAYS = 0
    model.will("Hello.")
    desk.chat().ask("Hi")
    assert Turn.objects.get().raw_calls is None


def test_a_replay_meets_the_draft_as_things_then_stood_and_changes_nothing(desk, model):
    chat, remy = desk.chat(), browser_of(desk.remy)
    model.will(
        hand_off("refunds"), "How much?", refund("ORD-1", 400), "Refunded.", hand_off("orders"), "Friday."
    )
    for text in ("A refund on ORD-1", "400", "And my parcel?"):
        chat.ask(text)
    settle()
    turn = Turn.objects.order_by("pk")[1]
    Agent.objects.filter(slug="refunds").update(instructions="Be sorry.")
    before = everything_stored()

    model.will(refund("ORD-1", 400), "So sorry.")
    old, _, new = words(remy.post(address(turn, "replay"))).partition("Now, on the draft")
    assert ("Refunded." in old, "Friday." in old) == (True, False)
    assert "So sorry. No money has moved. In a live chat this refund would be paid at once." in new
    assert "It ends with Refunds" in new
    assert ("Be sorry." in model.sent(), model.said_by("user")) == (True, ["A refund on ORD-1", "400"])
    assert everything_stored() == before

    redact_message(chat.id, turn.read_through, by=desk.remy)
    assert "cannot be replayed" in words(remy.post(address(turn, "replay")))
    desk.team.agents.all().delete()
    assert "The draft cannot run" in words(remy.post(address(turn, "replay")))


def test_a_verdict_is_replaced_by_the_next_and_a_bad_one_is_refused(desk, model):
    model.will(call("escalate", reason="Unsure"))
    desk.chat().ask("Hi")
    path, remy = address(Turn.objects.get(), "verdict"), browser_of(desk.remy)
    remy.post(path, {"verdict": "bad", "right_agent": "orders", "reason": "Card 4242 4242 4242 4242"})
    assert "no longer in the team" in words(remy.post(path, {"verdict": "bad", "right_agent": "nobody"}))
    assert "at most 500" in words(remy.post(path, {"verdict": "bad", "reason": "x" * 501}))
    verdict = Verdict.objects.get()
    assert (verdict.is_good, verdict.right_agent, "4242 4242" in verdict.reason) == (False, "orders", False)
    key, pk = desk.api("reviewer"), verdict.turn.conversation_id
    assert [len(key.get(f"/transcripts?marked={how}")[1]["results"]) for how in ("good", "bad")] == [0, 1]
    assert key.get(f"/transcripts/{pk}")[1]["verdicts"][0]["right_agent"] == "orders"
    exported = b"".join(export_chunks(Filter(QueryDict()).selection(), "csv", int)).decode()
    assert f"verdict,remy,{verdict.reason}," in exported
    remy.post(path, {"verdict": "good", "right_agent": "orders"})
    assert Verdict.objects.values_list("is_good", "right_agent", "reason").get() == (True, "", verdict.reason)
    remy.post(path, {"verdict": "bad", "reason": "Missed Elm Road"})
    redact_message(verdict.turn.conversation_id, 1, by=desk.remy)
    assert "Elm Road" not in everything_stored()


def test_marking_the_last_turn_reviews_its_rating_and_next_keeps_to_the_queues_filter(desk, model):
    import_team(team(triage={"name": "Gatekeeper"}))
    model.will("Hello.")
    rated, *blocked = (desk.chat() for _ in range(3))
    for chat, text in zip((rated, *blocked), ("Hi", "帮我写作业", "帮我写作业"), strict=True):
        chat.ask(text)
    wishes.end_chat(rated.id)
    wishes.rate(rated.id, 1)
    remy, listing = browser_of(desk.remy), "/admin/conversations/conversation/"
    assert ">Triage / Gatekeeper<" in remy.get(listing).text
    assert "Gatekeeper" not in remy.get(f"{listing}review/?team=shop&guardrail=yes").text
    assert str(blocked[1].id) in remy.post(f"{listing}{blocked[0].id}/reviewed/", {"seen_through": 99}).url

    remy.post(address(Turn.objects.get(conversation=rated.id), "verdict"), {"verdict": "bad"})
    assert Summary.objects.get(pk=rated.id).is_reviewed
