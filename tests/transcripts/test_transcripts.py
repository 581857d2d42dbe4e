import re

from django.utils.html import strip_tags

from support.accounts.models import AuditEntry
from support.approvals.actions import Decision, decide
from support.conversations.models import Event
from support.conversations.revisions import correct_message, redact_message
from support.transcripts import pages
from tests.helpers.desk import browser_of, everything_stored, settle
from tests.helpers.provider import answer, call, hand_off, refund


def transcript(client, chat, query=""):
    html = client.get(f"/admin/conversations/conversation/{chat.id}/change/{query}").text
    return re.sub(r"\s+", " ", strip_tags(html))


def test_a_transcript_shows_what_was_said_and_beside_it_the_trace_in_order(desk, model):
    model.will(
        hand_off("refunds", "Charged twice"), answer("Oops", status=500), refund("ORD-1", 99), "All done."
    )
    chat = desk.chat()
    chat.ask("Refund 99 please")
    expected = [
        "Tokens300 in, 60 out",
        "Refund 99 please",
        "All done.",
        "Answered, on release 1",
        "Homework, on message 1: passed",
        "Triage on m at main: called transfer_to_refunds 100 in, 20 out",
        "Triage handed off to Refunds. Charged twice",
        "Refunds on m at main: HTTP 500: Oops",
        "Refunds called request_refund on ORD-1",
    ]
    assert re.search(".*".join(map(re.escape, expected)), transcript(browser_of(desk.remy), chat))


def test_a_long_transcript_is_paged_with_each_turn_shown_once(desk, model, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_EVENTS", 4)
    model.will("a", "b", "c")
    chat, client = desk.chat(), browser_of(desk.remy)
    for text in "123":
        chat.ask(text)
    assert [transcript(client, chat, f"?page={page}").count("Model call") for page in (1, 2, 3)] == [1, 2, 0]


def test_a_correction_is_audited_announced_and_seen_by_agents(desk, model):
    model.will("We open at five.", "Yes.")
    chat = desk.chat()
    chat.ask("When do you open?")
    path = f"/admin/conversations/conversation/{chat.id}/messages/2/"
    assert browser_of(desk.olga).post(path, {"text": "Never."}).status_code == 403
    assert "Write a message first" in browser_of(desk.remy).post(path, {"text": ""}).text
    browser_of(desk.remy).post(path, {"text": "We open at nine."})
    assert chat.until("message.revised", message=2)["text"] == "We open at nine."
    chat.ask("Sure?")
    assert model.said_by("assistant") == ["We open at nine."]
    assert AuditEntry.objects.get(action="message.corrected").actor == desk.remy


def test_a_redaction_leaves_the_words_nowhere(desk, model):
    secret = "I live at 12 Elm Road"
    model.will(
        hand_off("refunds", "Lives on Elm Road"),
        refund("ORD-1", 800, reason="Lost on Elm Road"),
        call("escalate", reason="Ask about Elm Road"),
    )
    chat = desk.chat()
    chat.ask(secret)
    correct_message(chat.id, 1, f"{secret}, flat 3", by=desk.remy)
    browser_of(desk.remy).post(f"/admin/conversations/conversation/{chat.id}/messages/1/", {"_redact": "1"})
    chat.until("message.revised", text="")
    assert "Elm Road" not in everything_stored()
    assert Event.objects.get(kind="tool").data["arguments"]["order_id"] == "ORD-1"
    assert "Remy redacted message 1" in transcript(browser_of(desk.remy), chat)


def test_a_turn_that_has_read_a_message_does_not_outlive_its_redaction(desk, model):
    thinking = model.pause()
    model.will(answer(thinking, "Noted: Elm Road."))
    chat = desk.chat()
    chat.post("I live on Elm Road")
    thinking.wait_until_reached()
    redact_message(chat.id, 1, by=desk.remy)
    chat.until("turn.finished")
    thinking.release()
    settle()
    assert "Elm Road" not in everything_stored()


def test_a_providers_error_that_quotes_a_message_is_not_logged_and_is_redacted_with_it(desk, model, caplog):
    model.will(answer("Cannot parse: Elm Road", status=400))
    chat = desk.chat()
    chat.ask("I live on Elm Road")
    assert "HTTP 400: Cannot parse: Elm Road" in transcript(browser_of(desk.remy), chat)
    redact_message(chat.id, 1, by=desk.remy)
    assert "Elm Road" not in everything_stored() + caplog.text


def test_a_redaction_spares_the_reason_of_an_earlier_refund(desk, model):
    chat, earlier = desk.request_refund(800)
    model.will("Noted.")
    seq = chat.post("I live on Elm Road")["seq"]
    decide(earlier.approval, Decision(approve=False), by=desk.olga)
    redact_message(chat.id, seq, by=desk.remy)
    earlier.refresh_from_db()
    assert earlier.reason == "Charged twice"


def test_an_empty_conversation_is_not_listed_but_its_transcript_says_what_to_do(desk):
    chat, client = desk.chat(), browser_of(desk.remy)
    assert "Nothing has been written yet" in transcript(client, chat)
    assert str(chat.id) not in client.get("/admin/conversations/conversation/").text
