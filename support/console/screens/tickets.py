from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import pgettext_lazy

from support.tickets.models import MOST_URGENT_FIRST, Ticket

from .frame import SEE_TICKETS, Screen, frame, listing, require, thread

_TICKET_TABS: dict[str, tuple[Any, Q]] = {
    "open": (pgettext_lazy("ticket", "Open"), Q(is_done=False)),
    "done": (pgettext_lazy("ticket", "Done"), Q(is_done=True)),
}


def tickets(user: User, tab: str, pk: int | None = None) -> Screen:
    require(user, SEE_TICKETS)
    if tab not in _TICKET_TABS:
        raise Http404
    everything = Ticket.objects.select_related("conversation__customer", "closed_by")
    rows = everything.filter(_TICKET_TABS[tab][1])
    rows = rows.order_by("-closed_at") if tab == "done" else rows.order_by(MOST_URGENT_FIRST, "created_at")
    context = frame(user, "tickets", pk)
    context |= listing(_TICKET_TABS, tab, {"open": context["open_tickets"]}, rows)
    if pk is None:
        return Screen("console/tickets.html", ("tickets",), context)
    context["ticket"] = ticket = get_object_or_404(everything, pk=pk)
    if user.has_perm("conversations.view_conversation"):
        context |= thread(ticket.conversation)
    return Screen("console/tickets.html", ("tickets", "ticket"), context)
