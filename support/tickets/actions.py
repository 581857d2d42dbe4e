"""Every change to a ticket is made under its conversation's lock."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from support.accounts.actions import audit, display_name
from support.conversations.log import lock_conversation
from support.conversations.models import Conversation, Event
from support.conversations.notices import notify_staff
from support.conversations.revisions import ERASED
from support.conversations.text import masked
from support.core.errors import Conflict, Refused

from .models import Priority, Ticket

MAX_OPEN_TICKETS = 5
MAX_TICKET_CHARACTERS = 8000
MAX_NOTE_CHARACTERS = 1000

_GAP = "\n\n"


def open_ticket(
    conversation: Conversation, summary: str, priority: str, *, author: str, request_seq: int
) -> tuple[Ticket, bool]:
    """Leave a task for staff, and say whether its ticket is new. The caller has locked the conversation.

    Code cannot tell a second task from the first one reworded by a turn that runs again. So all that is
    written for one `request_seq` goes on one ticket, where staff can.
    """
    ticket = conversation.tickets.filter(request_seq=request_seq).first()
    is_new = ticket is None
    if ticket is None:
        ticket = Ticket(conversation=conversation, request_seq=request_seq, author=author, priority=priority)
    ticket.priority = max(ticket.priority, priority, key=Priority.values.index)
    if not _holds(ticket, summary):
        if is_new or ticket.is_done:
            _check_room(conversation)
        _add(ticket, summary)
        ticket.written_seq, ticket.is_done = conversation.last_seq, False
    _save(ticket)
    return ticket, is_new


@transaction.atomic
def close_ticket(ticket: Ticket, note: str, *, by: User, seen_through: int) -> Ticket:
    """Mark it as done. `seen_through` is the `written_seq` that was shown, so that no task closes unread."""
    conversation, ticket = _lock(ticket)
    if ticket.is_done and ticket.closed_by:
        raise Conflict(
            gettext("%(name)s has already marked this ticket as done.")
            % {"name": display_name(ticket.closed_by)}
        )
    if ticket.written_seq > seen_through:
        raise Conflict(gettext("An agent has just added to this ticket. Read it again first."))
    if len(note) > MAX_NOTE_CHARACTERS:
        raise Refused(
            gettext("A note may have at most %(limit)s characters.") % {"limit": MAX_NOTE_CHARACTERS}
        )
    ticket.is_done, ticket.closed_by, ticket.closed_at = True, by, timezone.now()
    ticket.note = masked(conversation, note)
    _save(ticket)
    audit("ticket.closed", ticket, actor=by)
    return ticket


@transaction.atomic
def reopen_ticket(ticket: Ticket, *, by: User) -> None:
    _, ticket = _lock(ticket)
    if ticket.is_done:
        ticket.is_done = False
        _save(ticket)
        audit("ticket.reopened", ticket, actor=by)


def erase_summaries(event: Event, **_: Any) -> None:
    """A summary is a model's words, and may repeat a message that has been redacted."""
    event.conversation.tickets.filter(written_seq__gte=event.seq).update(summary=ERASED)


def _holds(ticket: Ticket, summary: str) -> bool:
    """Only whole paragraphs match: "Exchange ORD-1" is not part of "Exchange ORD-12"."""
    return f"{_GAP}{summary}{_GAP}" in f"{_GAP}{ticket.summary}{_GAP}"


def _check_room(conversation: Conversation) -> None:
    if conversation.tickets.filter(is_done=False).count() >= MAX_OPEN_TICKETS:
        raise Refused(
            f"This was not passed on: a conversation may have at most {MAX_OPEN_TICKETS} open tickets. "
            "The customer can ask again once staff have finished one.",
            code="too_many_tickets",
        )


def _add(ticket: Ticket, summary: str) -> None:
    ticket.summary = f"{ticket.summary}{_GAP}{summary}" if ticket.summary else summary
    if len(ticket.summary) > MAX_TICKET_CHARACTERS:
        raise Refused(
            f"This was not passed on: a ticket may hold at most {MAX_TICKET_CHARACTERS} characters. "
            "The customer can ask for it in a new message.",
            code="ticket_full",
        )


def _lock(ticket: Ticket) -> tuple[Conversation, Ticket]:
    conversation = lock_conversation(ticket.conversation_id)
    return conversation, Ticket.objects.select_related("closed_by").get(pk=ticket.pk)


def _save(ticket: Ticket) -> None:
    ticket.save()
    # A tool's event alone wakes only the consoles that have its conversation open.
    transaction.on_commit(notify_staff, robust=True)
