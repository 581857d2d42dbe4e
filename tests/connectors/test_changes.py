from datetime import timedelta

import pytest
from django.utils import timezone

from support.accounts.models import AuditEntry
from support.approvals.actions import Decision, decide, expire
from support.approvals.models import Approval, ApproverLimit
from support.approvals.reminders import send_reminders
from support.connectors import sending
from support.connectors.base import Outcome, Verdict
from support.connectors.models import Change, HttpTool
from support.connectors.settling import hold_unsent_changes
from support.conversations.models import Conversation, Event
from support.conversations.ownership import take_over
from support.conversations.revisions import correct_message, redact_message
from support.core.errors import Conflict, Refused
from support.webhooks.models import Delivery, Endpoint
from support.webhooks.slack import notice_of
from support.webhooks.topics import Topic
from tests.helpers.back_end import Says
from tests.helpers.desk import browser_of, everything_stored, settle
from tests.helpers.engine import rule
from tests.helpers.provider import Call, answer, call

from .tools import SECRET, add_tools, after_its_wait, ask_to_cancel, results, status, sweep, team_with

APPROVE = Decision(approve=True)


@pytest.fixture
def ready(desk, shop):
    def set_up(team=None, **cancel_fields):
        add_tools(shop, **cancel_fields)
        desk.run_team(team or team_with())

    return set_up


def keys(shop):
    return [request.headers["Idempotency-Key"] for request in shop.received]


def test_a_change_waits_beside_refunds_and_what_was_approved_is_sent_once(desk, shop, ready):
    desk.request_refund(800)
    ready(team_with(rules=[rule("tool_result", "darn", action="mask")]))
    ApproverLimit.objects.create(approver=desk.olga, currency="USD", amount=1)
    chat, change = ask_to_cancel(desk, reason="<b>Too late</b>")
    assert ask_to_cancel(desk, chat=chat, reason="<b>Too late</b>")[1] == change
    assert (change.status, shop.received, results(chat)[0]["change"]) == ("waiting", [], "waiting")

    HttpTool.objects.filter(name="cancel").update(url=f"{shop.url}/edited/{{order_id}}", method="DELETE")
    olga = browser_of(desk.olga)
    page = olga.get(f"/console/approvals/waiting/{change.pk}/")
    assert [str(row) for row in page.context["rows"]][1:] == ["Cancel order A-1"]
    assert f"POST {shop.url}/customers/cleo/orders/A-1/cancel" in page.text
    assert (page.context["undecided"], "<b>Too" in page.text, SECRET in page.text) == (2, False, False)
    assert desk.api("approver").get(f"/approvals/{change.approval_id}")[1]["title"] == "Cancel order A-1"
    notice = notice_of(
        Delivery(endpoint=Endpoint(language="en"), approval=change.approval, topic=Topic.REQUESTED)
    )
    assert notice.startswith("Needs a decision: Cancel order A-1\n")
    with pytest.raises(Refused, match="no amount"):
        decide(change.approval, Decision(True, amount="5"), by=desk.olga)
    shop.will(Says({"rma": "darn R-7", "card": "4242424242424242"}))
    olga.post(f"/console/decisions/{change.approval_id}/approve/")
    chat.until("message", text="Your request “Cancel order A-1” has been carried out.", change_status="done")
    with pytest.raises(Conflict, match=r"Olga has already approved this\."):
        decide(change.approval, APPROVE, by=desk.omar)
    sending.send_change(change.pk)
    [request] = shop.received
    assert (request.method, request.target) == ("POST", "/customers/cleo/orders/A-1/cancel")
    assert (request.json, keys(shop)) == ({"reason": "<b>Too late</b>"}, [str(change.pk)])
    trail = AuditEntry.objects.filter(subject=f"change {change.pk}").order_by("pk")
    assert [(row.action.removeprefix("change."), row.actor) for row in trail] == [
        *[("waiting", None), ("approved", desk.olga), ("sending", None), ("done", None)]
    ]

    desk.model.will(call("get_changes"), "It is R-7.")
    chat.ask("What is the number?")
    assert all(words in desk.model.sent() for words in ("has been carried out", "R-7"))
    assert ("darn" in desk.model.sent(), "4242424242424242" in everything_stored()) == (False, False)


def test_a_turn_that_runs_again_finds_its_change_and_a_stale_one_makes_none(desk, shop, ready):
    ready(needs_approval=False)
    chat, pause = desk.chat(), desk.model.pause()
    same, reworded = call("cancel", order_id="A-1"), call("cancel", order_id="A-1", reason="Late")
    desk.model.will(same, answer(pause, "Lost."), same, reworded, "On its way.")
    chat.send("Cancel A-1")
    pause.wait_until_reached()
    sending.send_change(first := Change.objects.get().pk)
    assert shop.received == []  # Not while its turn runs.
    correct_message(chat.id, 1, "Cancel A-1, please", by=desk.remy)
    chat.until("turn.finished")
    pause.release()
    sweep()
    second = Change.objects.exclude(pk=first).get()
    assert (keys(shop), second.status) == ([str(first)], "waiting")
    assert "The turn ran again" in second.approval.reasons[0]

    chat, pause = desk.chat(), desk.model.pause()
    desk.model.will(answer(pause, Call("cancel", {"order_id": "A-2"})))
    chat.send("Cancel A-2")
    pause.wait_until_reached()
    take_over(chat.id, operator=desk.olga)
    pause.release()
    sweep()
    assert Change.objects.count() == 2


def test_an_unknown_outcome_goes_to_a_person_unless_the_shop_honours_the_key(desk, shop, ready):
    ready(needs_approval=False)
    shop.will(Says(status=503), Says({"why": "Already cancelled"}, 409))
    chat, change = ask_to_cancel(desk)
    chat.until("message", containing="We cannot tell yet")
    olga, here = browser_of(desk.olga), f"/console/decisions/{change.pk}"
    assert "Outcome unknown" in olga.get("/console/approvals/failed/", follow=True).text
    assert (after_its_wait(change), len(shop.received)) == ("unknown", 1)
    olga.post(f"{here}/send/")
    assert (status(change), keys(shop)) == ("unknown", [str(change.pk)] * 2)  # The first may have worked.
    olga.post(f"{here}/done/")
    assert "has dealt with" in olga.post(f"{here}/not-done/").text
    assert (status(change), change.settled_by) == ("done", desk.olga)

    shop.will(Says({"why": "Shipped"}, 422), Says(status=401))
    assert [ask_to_cancel(desk)[1].status for _ in range(2)] == ["failed", "held"]

    HttpTool.objects.update(is_idempotent=True)
    shop.received.clear()
    shop.will(*[Says(status=0)] * 5)
    chat, change = ask_to_cancel(desk)
    _, behind = ask_to_cancel(desk, "A-2", chat)
    assert behind.status == "approved"
    assert [after_its_wait(change) for _ in range(4)] == ["sending"] * 3 + ["unknown"]
    assert keys(shop) == [str(change.pk)] * 5 + [str(behind.pk)]


def test_nothing_is_sent_blindly_after_a_crash_a_restore_or_a_move(
    desk, shop, other_shop, ready, monkeypatch
):
    ready()
    crashed, moved, restored, waiting = (ask_to_cancel(desk)[1] for _ in range(4))
    with monkeypatch.context() as no_worker:
        no_worker.setattr("support.connectors.ledger.wake", lambda *_: None)
        for change in (crashed, moved, restored):
            decide(change.approval, APPROVE, by=desk.olga)
    claim = sending.claim_change(crashed.pk)
    assert sending.claim_change(crashed.pk) is None
    Change.objects.filter(pk=crashed.pk).update(due_at=timezone.now())
    sending.send_change(crashed.pk)
    sending.record_outcome(claim, Outcome(Verdict.REFUSED))
    assert (status(crashed), crashed.problem) == ("unknown", "The worker stopped while it was sending this.")

    HttpTool.objects.update(url=other_shop.url)
    sending.send_change(moved.pk)
    assert status(moved) == "held"
    with pytest.raises(Refused, match="another host"):
        decide(waiting.approval, APPROVE, by=desk.olga)

    HttpTool.objects.update(url=shop.url, needs_approval=False)
    assert (hold_unsent_changes(), after_its_wait(restored), status(waiting)) == (4, "unknown", "waiting")
    assert "restored backup" in waiting.approval.reasons[0]
    chat, long_ago = desk.chat(), timezone.now() - timedelta(hours=1)
    Event.objects.create(conversation_id=chat.id, seq=1, kind="customer", text="Cancel", at=long_ago)
    Conversation.objects.filter(pk=chat.id).update(last_seq=1, last_customer_seq=1)
    assert "some time ago" in ask_to_cancel(desk, chat=chat)[1].approval.reasons[0]
    assert shop.received == other_shop.received == []


def test_an_older_change_that_is_approved_late_waits_for_the_one_in_flight(desk, shop, ready, monkeypatch):
    ready()
    chat, older = ask_to_cancel(desk)
    _, newer = ask_to_cancel(desk, "A-2", chat)
    monkeypatch.setattr("support.connectors.ledger.wake", lambda *_: None)
    decide(newer.approval, APPROVE, by=desk.olga)
    claim = sending.claim_change(newer.pk)
    decide(older.approval, APPROVE, by=desk.olga)
    assert sending.claim_change(older.pk) is None
    sending.record_outcome(claim, Outcome(Verdict.NOT_REACHED))
    Change.objects.update(due_at=timezone.now())
    sending.send_change(newer.pk)  # Neither waits for the other for ever.
    sending.send_change(older.pk)
    assert keys(shop) == [str(newer.pk), str(older.pk)]


def test_rejection_reminders_expiry_and_redaction(desk, shop, ready, mailbox):
    ready()
    desk.olga.email = "olga@example.com"
    desk.olga.save()
    rejected, expired = (ask_to_cancel(desk, "取消-1")[1] for _ in range(2))
    decide(rejected.approval, Decision(approve=False), by=desk.olga)
    Approval.objects.update(remind_at=timezone.now(), expires_at=timezone.now())
    send_reminders()
    assert "- Cancel order …. Expires" in mailbox.letters["olga@example.com"][0]
    expire(expired.approval_id)
    chat, redacted = ask_to_cancel(desk, "Z-77", reason="My diagnosis")
    shop.will(Says({"order": {"note": "My diagnosis"}}))
    desk.model.will(call("track", order_id="A-1"), call("get_changes"), "It waits.")
    chat.ask("Any news?")
    redact_message(chat.id, 1, by=desk.remy)
    settle()
    assert list(map(status, (rejected, expired, redacted))) == ["rejected", "expired", "withdrawn"]
    assert [text for text in ("diagnosis", "Z-77") if text in everything_stored()] == []
    assert list(Event.objects.filter(conversation=chat.id).values_list("seq", flat=True)) == [*range(1, 13)]
    assert [request.method for request in shop.received] == ["GET"]
