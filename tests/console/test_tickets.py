from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission
from django.db import transaction
from django.utils import timezone

from support.console import consumer
from support.console.screens import frame
from support.conversations.log import lock_conversation
from support.tickets.actions import open_ticket
from support.tickets.models import Ticket
from tests.helpers.desk import browser_of, staff
from tests.tickets.opening import add_ticket, leave_task, new_chat

from .feed import feed, read_until


def close(client, ticket, note=""):
    form = {"note": note, "seen_through": ticket.written_seq}
    return client.post(f"/console/tickets/{ticket.pk}/close/", form)


def listed(client, tab):
    return [row.summary for row in client.get(f"/console/tickets/{tab}/").context["rows"]]


def test_open_tickets_are_listed_most_urgent_and_then_oldest_first(desk, monkeypatch):
    for summary in ("low", "normal new", "urgent", "high", "normal old"):
        ticket = add_ticket(desk, summary, summary.split()[0])
    Ticket.objects.filter(pk=ticket.pk).update(created_at=timezone.now() - timedelta(days=3, hours=2))
    olga = browser_of(desk.olga)
    assert listed(olga, "open") == ["urgent", "high", "normal old", "normal new", "low"]

    monkeypatch.setattr(frame, "LIST_ROWS", 3)
    page = olga.get("/console/tickets/open/").text
    assert page.count('class="row"') == 3
    assert "These are the first 3" in page
    assert 'Tickets <span class="count urgent">5</span>' in page
    assert "3\xa0days ago<" in page


def test_an_operator_marks_tickets_as_done_and_another_reopens_one(desk):
    first, second = add_ticket(desk, "Exchange"), add_ticket(desk, "New address")
    olga, omar = browser_of(desk.olga), browser_of(desk.omar)
    close(olga, second)
    close(olga, first, "<i>Label sent</i>")
    assert "Olga has already marked this ticket as done" in close(omar, first).text
    assert (listed(omar, "open"), listed(omar, "done")) == ([], ["Exchange", "New address"])

    omar.post(f"/console/tickets/{first.pk}/reopen/")
    assert listed(omar, "open") == ["Exchange"]
    assert "&lt;i&gt;Label sent" in omar.get(f"/console/tickets/open/{first.pk}/").text


def test_an_open_console_is_told_of_each_change_and_shows_it_as_text(desk, monkeypatch):
    monkeypatch.setattr(consumer, "LOOK_ANYWAY_SECONDS", 3600)
    omar, chat = browser_of(desk.omar), new_chat(desk)
    with feed(desk, browser_of(desk.olga), "/console/tickets/open/") as socket:
        read_until(socket, "No ticket is open")
        with transaction.atomic():  # With no event, whose own notice could be what wakes the console.
            summary = '<img src=x hx-get="/logout/">'
            ticket, _ = open_ticket(lock_conversation(chat), summary, "high", author="Orders", request_seq=1)
        assert "<img src=x" not in read_until(socket, "&lt;img src=x")
        close(omar, ticket)
        read_until(socket, "No ticket is open")
        omar.post(f"/console/tickets/{ticket.pk}/reopen/")
        read_until(socket, 'Tickets <span class="count urgent">1</span>')


def test_a_ticket_and_its_conversation_link_to_each_other(desk):
    ticket, olga = add_ticket(desk, "Exchange the boots"), browser_of(desk.olga)
    add_ticket(desk, "In another chat")
    here, there = f"/console/tickets/open/{ticket.pk}/", f"/console/inbox/open/{ticket.conversation_id}/"
    assert f'href="{there}"' in olga.get(here).text
    panel = olga.get(there).text.partition('id="customer"')[2]
    assert f'href="{here}"' in panel
    assert "Exchange the boots" in panel
    assert "In another chat" not in panel


@pytest.mark.parametrize(
    ("role", "reads", "closes"),
    [
        ("operator", True, True),
        ("approver", True, False),
        ("reviewer", True, False),
        ("editor", False, False),
    ],
)
def test_who_may_read_and_who_may_close(desk, role, reads, closes):
    ticket, client = add_ticket(desk, "Exchange"), browser_of(staff("Sam", role))
    page = client.get(f"/console/tickets/open/{ticket.pk}/")
    assert page.status_code == (200 if reads else 403)
    assert ("Mark as done" in page.text) == closes
    for response in (close(client, ticket), client.post(f"/console/tickets/{ticket.pk}/reopen/")):
        assert response.status_code == (200 if closes else 403)


def test_the_permission_for_tickets_alone_does_not_show_the_chat(desk):
    ticket, sam = add_ticket(desk, "Exchange"), staff("Sam")
    sam.user_permissions.add(Permission.objects.get(codename="view_ticket"))
    with feed(desk, client := browser_of(sam), path := f"/console/tickets/open/{ticket.pk}/") as socket:
        for html in (client.get(path).text, socket.recv(10)):
            assert "Exchange" in html
            assert 'id="thread"' not in html


@pytest.mark.parametrize("path", ["later", "open/0", f"open/{10**30}"])
def test_an_unknown_tab_or_ticket_is_not_found(desk, path):
    assert browser_of(desk.olga).get(f"/console/tickets/{path}/").status_code == 404


@pytest.mark.parametrize(
    ("page", "queries"),
    [("tickets/open/{ticket}", 15), ("tickets/done/{ticket}", 15), ("inbox/open/{chat}", 34)],
)
def test_a_page_costs_the_same_queries_however_many_tickets(desk, page, queries, django_assert_num_queries):
    olga, chat = browser_of(desk.olga), new_chat(desk)
    desk.cleo.conversations.get(pk=chat).spec()  # A process reads each release once.
    for seq in range(3):
        add_ticket(desk, "Exchange")
        ticket, _ = leave_task(chat, "New address", request_seq=seq)
        close(olga, ticket)
        with django_assert_num_queries(queries):
            assert "New address" in olga.get(f"/console/{page.format(ticket=ticket.pk, chat=chat)}/").text
