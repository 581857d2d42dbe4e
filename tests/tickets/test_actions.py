from functools import partial

import pytest
from django.db import connection

from support.accounts.models import AuditEntry
from support.conversations.ownership import resolve
from support.conversations.revisions import redact_message
from support.core.errors import Refused
from support.tickets.actions import MAX_OPEN_TICKETS, close_ticket, reopen_ticket
from support.tickets.models import Ticket
from tests.helpers.desk import everything_stored
from tests.helpers.races import race, without_row_locks

from .opening import add_ticket, leave_task, new_chat, write


def finish(ticket, by, note=""):
    return close_ticket(ticket, note, by=by, seen_through=ticket.written_seq)


def stored(*fields):
    return list(Ticket.objects.order_by("pk").values_list(*fields))


def test_one_message_gets_one_ticket_that_holds_every_task_at_the_highest_priority(desk):
    chat = new_chat(desk)
    ticket, is_new = leave_task(chat, "Exchange ORD-12", "low")
    assert is_new
    assert leave_task(chat, "Exchange ORD-1", "high") == (ticket, False)
    assert leave_task(chat, "Exchange ORD-12", "normal") == (ticket, False)
    assert stored("summary", "priority") == [("Exchange ORD-12\n\nExchange ORD-1", "high")]


def test_another_message_or_conversation_gets_its_own_ticket(desk):
    chat = new_chat(desk)
    for where, seq in ((chat, 1), (chat, 5), (new_chat(desk), 1)):
        assert leave_task(where, "Exchange", request_seq=seq)[1]


def test_a_further_task_reopens_a_ticket_but_a_repeated_one_does_not(desk):
    ticket = finish(add_ticket(desk, "Exchange"), desk.olga, "Label sent")
    leave_task(ticket.conversation_id, "Exchange")
    assert stored("is_done") == [(True,)]
    leave_task(ticket.conversation_id, "New address")
    assert stored("is_done", "note") == [(False, "Label sent")]


def test_a_task_that_was_added_unseen_is_not_marked_as_done(desk):
    shown = add_ticket(desk, "Exchange")
    leave_task(shown.conversation_id, "New address")
    with pytest.raises(Refused, match="just added to this ticket"):
        finish(shown, desk.olga)
    assert finish(Ticket.objects.get(), desk.olga).is_done


def test_a_conversation_has_a_limited_number_of_open_tickets(desk):
    chat = new_chat(desk)
    first, *_ = [leave_task(chat, "Task", request_seq=seq)[0] for seq in range(MAX_OPEN_TICKETS)]
    with pytest.raises(Refused, match="at most 5 open tickets"):
        leave_task(chat, "One more", request_seq=99)
    assert leave_task(chat, "An open one can still grow", request_seq=1)
    assert add_ticket(desk, "Another conversation")
    finish(first, desk.olga)
    assert leave_task(chat, "One more", request_seq=99)[1]
    with pytest.raises(Refused, match="at most 5 open tickets"):
        leave_task(chat, "This would reopen it", request_seq=first.request_seq)


def test_a_full_ticket_refuses_more_and_stays_as_it_was(desk):
    chat = new_chat(desk)
    for letter in "abc":
        leave_task(chat, letter * 2000)
    before = stored("summary", "priority")
    with pytest.raises(Refused, match="at most 8000 characters"):
        leave_task(chat, "d" * 2000, "urgent")
    assert not leave_task(chat, "b" * 2000)[1]
    assert stored("summary", "priority") == before


def test_closing_and_reopening_are_audited_and_the_note_is_masked(desk):
    ticket = add_ticket(desk, "Exchange")
    with pytest.raises(Refused, match="at most 1000 characters"):
        finish(ticket, desk.olga, "x" * 1001)
    assert finish(ticket, desk.olga, "Charged 4111 1111 1111 1111").note.startswith("Charged")
    assert "4111 1111" not in everything_stored()
    reopen_ticket(ticket, by=desk.omar)
    reopen_ticket(ticket, by=desk.olga)
    entries = AuditEntry.objects.filter(subject=f"ticket {ticket.pk}").order_by("pk")
    assert [(entry.action, entry.actor) for entry in entries] == [
        ("ticket.closed", desk.olga),
        ("ticket.reopened", desk.omar),
    ]


def race_to_finish(desk):
    ticket = add_ticket(desk, "Exchange")
    calls = [partial(finish, ticket, who, who.first_name) for who in (desk.olga, desk.omar)]
    return race(calls, pause_after="support.tickets.actions._lock")


def test_of_two_people_at_once_one_wins_and_the_other_is_told_who(desk):
    (winner,), (refusal,) = race_to_finish(desk)
    assert str(refusal) == f"{winner.note} has already marked this ticket as done."
    assert stored("closed_by", "note") == [(winner.closed_by_id, winner.note)]


def test_control_without_row_locks_only_sqlite_still_has_one_winner(desk):
    with without_row_locks():
        winners, _ = race_to_finish(desk)
    assert len(winners) == (1 if connection.vendor == "sqlite" else 2)


def test_a_resolved_conversation_keeps_its_open_tickets(desk):
    resolve(add_ticket(desk, "Exchange").conversation_id, operator=desk.olga, seen_through=0)
    assert stored("conversation__is_resolved", "is_done") == [(True, False)]


def test_redacting_a_message_erases_the_tickets_written_after_it(desk):
    chat = new_chat(desk)
    leave_task(chat, "Earlier", request_seq=write(chat))
    asked = write(chat)
    leave_task(chat, "Exchange", request_seq=asked)
    secret = write(chat, "I live at 9 Elm Road")
    leave_task(chat, "Send it to 9 Elm Road", request_seq=asked)
    leave_task(chat, "Bill 9 Elm Road", request_seq=write(chat))
    elsewhere = new_chat(desk)
    for _ in range(secret):
        write(elsewhere)
    leave_task(elsewhere, "Elsewhere")

    redact_message(chat, secret, by=desk.remy)
    assert stored("summary") == [("Earlier",), ("[redacted]",), ("[redacted]",), ("Elsewhere",)]
    assert "Elm Road" not in everything_stored()
