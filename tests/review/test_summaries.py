from datetime import timedelta

import pytest
from django.http import QueryDict
from django.utils import timezone

from support.conversations.actions import post_note, post_operator_message
from support.conversations.models import Conversation, Customer
from support.conversations.ownership import take_over
from support.conversations.revisions import redact_message
from support.conversations.wishes import end_chat, rate, request_person
from support.review import summaries, sweeping
from support.review.actions import current_summary, mark_reviewed, mark_unreviewed
from support.review.deriving import derive
from support.review.filters import Filter
from support.review.models import PERSON, SearchText, Summary
from support.review.sweeping import Sweeper, backlog, catch_up, summarize_recent
from support.turns.models import Turn
from tests.helpers.desk import settle, sweep
from tests.helpers.provider import call, hand_off


def queue():
    return Filter(QueryDict()).selection().as_queue().first(9)


def test_a_summary_follows_a_conversation_through_a_refund_a_rating_and_a_person(desk):
    chat, _ = desk.request_refund(5)
    sweep()
    settle()
    summary, turn = Summary.objects.get(), Turn.objects.get()
    assert (summary.outcome, summary.route, summary.refunds) == ("ongoing", ["triage", "refunds"], ["paid"])
    assert (summary.release, summary.turns, summary.cost) == (turn.release, 1, turn.cost)
    assert 0 < summary.first_reply_ms < 20_000
    assert sorted(usage.calls for usage in summary.usages.all()) == [1, 2]
    assert sum(usage.cost for usage in summary.usages.all()) == pytest.approx(turn.cost)

    end_chat(chat.id)
    rate(chat.id, 4)
    assert current_summary(chat.id).outcome == "agents"
    desk.model.will(call("escalate", reason="Upset"))
    chat.ask("One more thing")
    assert (current_summary(chat.id).outcome, current_summary(chat.id).failed_turns) == ("waiting", 0)
    end_chat(chat.id)
    assert current_summary(chat.id).outcome == "abandoned"
    take_over(chat.id, operator=desk.olga)
    post_operator_message(chat.id, "Here I am", operator=desk.olga, seen_through=99)
    summary = current_summary(chat.id)
    assert (summary.outcome, summary.rating, summary.needed_person) == ("person", 4, True)
    assert summary.route == ["triage", "refunds", "triage", PERSON]
    hops = set(summary.hops.values_list("source", "target", "times"))
    assert hops == {("triage", "refunds", 1), ("triage", PERSON, 1)}  # A fresh start is no handoff.


def test_the_queue_puts_what_is_suspect_first_and_takes_back_what_turns_suspect_again(desk, model):
    loop = [hand_off("orders"), hand_off("triage")] * 2 + [hand_off("orders")]
    model.will("I am transferring you now.", *loop, "Hello.")
    blocked, promised, looped, fine = chats = [desk.chat() for _ in range(4)]
    for chat, text in zip(chats, ["帮我写作业 solve for x", "A refund", "My order", "Hi"], strict=True):
        chat.ask(text)
    reasons = [current_summary(chat.id).reasons for chat in chats]
    assert reasons == [["guardrail"], ["empty_transfer"], ["loop"], []]
    assert queue()[1] == promised.id
    for chat in (looped, promised, blocked, fine):
        assert queue()[0] == chat.id
        mark_reviewed(chat.id, by=desk.remy)

    end_chat(fine.id)
    seen = current_summary(fine.id).last_seq
    catch_up(rebuild=True)
    assert queue() == []
    rate(fine.id, 1)
    mark_reviewed(fine.id, by=desk.remy, seen_through=seen)  # From a page that was opened before the rating.
    assert (queue()[0], current_summary(fine.id).reasons) == (fine.id, ["low_rating"])
    mark_unreviewed(looped.id, by=desk.remy)
    assert queue()[1] == looped.id


def test_the_sweeper_finds_old_changes_and_a_slow_reader_brings_back_nothing_redacted(desk, model):
    model.will("Hello.")
    chat, queued = desk.chat(), desk.chat()
    chat.ask("My password is swordfish")
    request_person(queued.id)

    def sweep_much_later():
        Conversation.objects.update(updated_at=timezone.now() - timedelta(days=1))
        Sweeper().sweep()

    assert backlog() == 2
    sweep_much_later()
    assert backlog() == 0
    post_note(queued.id, "Call back", author=desk.olga)
    sweep_much_later()
    assert "call back" in SearchText.objects.get(pk=queued.id).folded
    turn = Turn.objects.defer(None).get()
    turn.pk, turn.outcome, turn.needs_review = None, "stopped", True
    turn.save()
    summarize_recent()
    summary = Summary.objects.get(pk=chat.id)
    assert (summary.turns, summary.cost, summary.reasons) == (1, 2 * turn.cost, ["guardrail"])
    Customer.objects.update(name="Cleopatra")
    Sweeper().sweep()
    assert all("cleopatra" in text.folded for text in SearchText.objects.all())

    read_before = [derive(source) for source in summaries._read([chat.id])]
    redact_message(chat.id, 1, by=desk.remy)
    summaries._store(read_before)
    assert "swordfish" not in str(list(SearchText.objects.values()))


def test_a_long_chat_is_summarized_less_often_and_still_in_the_end(desk, write, monkeypatch):
    pk = write(*["Hello"] * 201)
    summarize_recent()
    post_note(pk, "One more", author=desk.olga)
    Sweeper().sweep()
    assert Summary.objects.get().last_seq == 201
    monkeypatch.setattr(sweeping, "LONG_REST", timedelta(0))
    summarize_recent()
    assert (Summary.objects.get().last_seq, catch_up()) == (202, 0)
