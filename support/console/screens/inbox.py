from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import OuterRef, Q, Subquery
from django.db.models.functions import Coalesce, Left
from django.http import Http404, QueryDict
from django.utils import timezone
from django.utils.translation import pgettext

from support.conversations.models import OPEN, QUEUE_ORDER, QUEUED, Conversation, Event, Owner
from support.desk.presence import OPERATE

from ..models import Viewing
from .conversation import PANES, open_conversation
from .filters import Filters
from .frame import LIST_ROWS, Screen, frame, listing, owned_by, require

MOST_COUNTED = 999
"""Past this a tab says only that there are more, so that counting costs the same on any desk."""


def inbox(user: User, tab: str, query: QueryDict, pk: UUID | None = None) -> Screen:
    require(user, OPERATE)
    tabs, filters = _tabs(user), Filters(query)
    if tab not in tabs:
        raise Http404
    context = frame(user, "inbox", pk)
    context["filters"] = filters
    counts = {"waiting": context["queued"], "mine": context["mine"]}
    counts |= {name: _rough_count(tabs[name][1]) for name in tabs.keys() - counts.keys()}
    found = Conversation.objects.filter(tabs[tab][1], filters.condition)
    ids = found.order_by(*(QUEUE_ORDER if tab == "waiting" else ["-updated_at"])).values_list("pk", flat=True)
    context |= listing(tabs, tab, counts, ids[(filters.page_number - 1) * LIST_ROWS :])
    context["rows"] = _rows(context["rows"], user)
    context["late_before"] = timezone.now() - timedelta(minutes=context["desk"].target_minutes)
    if pk is None:
        return Screen("console/inbox.html", ("conversations",), context)
    return Screen("console/inbox.html", ("conversations", *PANES), context | open_conversation(pk, user))


def _tabs(user: User) -> dict[str, tuple[str, Q]]:
    return {
        "waiting": (pgettext("inbox", "Waiting"), QUEUED),
        "mine": (pgettext("inbox", "Mine"), owned_by(user)),
        "agents": (pgettext("inbox", "With agents"), OPEN & Q(owner=Owner.AGENT)),
        "open": (pgettext("inbox", "All open"), OPEN),
        "resolved": (pgettext("inbox", "Resolved"), Q(is_resolved=True)),
    }


def _rough_count(condition: Q) -> int | str:
    count = Conversation.objects.filter(condition)[: MOST_COUNTED + 1].count()
    return count if count <= MOST_COUNTED else f"{MOST_COUNTED}+"


def _rows(ids: list[UUID], user: User) -> list[Any]:
    """Apart from the search for them, so that these details are read for one page and not for every match."""
    messages = Event.objects.filter(conversation=OuterRef("pk"), kind__in=Event.MESSAGE_KINDS)
    read = Viewing.objects.filter(conversation=OuterRef("pk"), user=user).values("read_through")
    rows = Conversation.objects.select_related("customer", "operator").prefetch_related("tags")
    by_id = rows.annotate(
        preview=Subquery(messages.order_by("-seq").values(start=Left("text", 120))[:1]),
        read_through=Coalesce(Subquery(read), 0),
    ).in_bulk(ids)
    return [by_id[pk] for pk in ids if pk in by_id]
