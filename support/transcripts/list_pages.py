"""The list of conversations, and the review queue."""

from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from agents_app.definitions.admin.records import RecordAdmin
from support.core.errors import Refused
from support.review.actions import mark_reviewed
from support.review.filters import Filter
from support.review.models import UNREVIEWED, Summary
from support.review.selection import Selection
from support.review.sweeping import backlog, summarize_recent

from .common import QUEUE_FILTER, REVIEW, reader, seen_through
from .listing import Names, agent_names, offer_choices, rows_of

PAGE_ROWS = 50
MAX_COUNTED = 500
"""A search's matches are counted this far, since it must read them to count them."""
NOTICED_BACKLOG = 50


class ListPages(RecordAdmin):
    def get_urls(self) -> list[Any]:
        guarded = self.admin_site.admin_view
        return [
            path("review/", guarded(self.queue_view), name="review_queue"),
            path("review/<uuid:pk>/", guarded(require_POST(_dismiss)), name="review_dismiss"),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        reader(request)
        return self._list(request, _("Conversations"), is_queue=False)

    def queue_view(self, request: HttpRequest) -> HttpResponse:
        reader(request, REVIEW)
        return self._list(request, _("Review queue"), is_queue=True)

    def _list(self, request: HttpRequest, title: str, *, is_queue: bool) -> HttpResponse:
        chosen = Filter(request.GET, beside=["after"])
        query = urlencode(chosen.given)
        if any(values == [""] for _name, values in request.GET.lists()) and chosen.is_valid():
            # A form sends its empty fields too.
            return redirect(f"{request.path}?{query}" if query else request.path)
        if is_queue and request.session.get(QUEUE_FILTER, "") != query:
            request.session[QUEUE_FILTER] = query
        summarize_recent()
        names = agent_names()
        offer_choices(chosen, names)
        context = self.admin_site.each_context(request) | {
            "opts": self.opts,
            "title": title,
            "is_queue": is_queue,
            "filter": chosen,
            "query": query,
            "narrowed": len(chosen.given.keys() - {"q"}),
            "export_query": urlencode(chosen.given | {"reviewed": "no"}) if is_queue else query,
            "suspects": Summary.objects.filter(UNREVIEWED, suspicion__gt=0).count(),
            "backlog": missing if (missing := backlog()) > NOTICED_BACKLOG else 0,
        }
        try:
            selection = chosen.selection()
            context |= _page(selection.as_queue() if is_queue else selection, _after(request), names)
        except Refused as refusal:
            context["problem"] = refusal
        status = 400 if "problem" in context else 200
        return render(request, "admin/review/list.html", context, status=status)


def _after(request: HttpRequest) -> UUID | None:
    try:
        return UUID(request.GET["after"]) if "after" in request.GET else None
    except ValueError:
        raise Refused(_("This address is incomplete. Start from the first page.")) from None


def _page(selection: Selection, after: UUID | None, names: Names) -> dict[str, Any]:
    counts_matches = bool(selection.search.terms) and not after
    ids = selection.first((MAX_COUNTED if counts_matches else PAGE_ROWS) + 1, after)
    return {
        "rows": rows_of(ids[:PAGE_ROWS], selection.search, names),
        "after": after,
        "next": ids[PAGE_ROWS - 1] if len(ids) > PAGE_ROWS else None,
        "count": None if after else min(len(ids), MAX_COUNTED) if counts_matches else selection.count(),
        "has_uncounted": len(ids) > MAX_COUNTED,
    }


def _dismiss(request: HttpRequest, pk: UUID) -> HttpResponse:
    """Mark it reviewed without opening it, and go back to the same page of the queue."""
    mark_reviewed(pk, by=reader(request, REVIEW), seen_through=seen_through(request))
    return redirect(f"{reverse('admin:review_queue')}?{request.GET.urlencode()}".rstrip("?"))
