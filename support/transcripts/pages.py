"""One conversation's pages in the admin."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from agents_app.definitions.admin.records import RecordAdmin
from agents_app.definitions.rewording import reworded
from support.conversations.models import Conversation, Event
from support.conversations.revisions import correct_message, redact_message
from support.core.errors import Refused
from support.review.actions import current_summary, mark_reviewed, mark_unreviewed
from support.review.filters import Filter

from . import turn_views
from .common import PAGE_EVENTS, QUEUE_FILTER, REVIEW, reader, seen_through, transcript_url
from .timeline import timeline


class TranscriptPages(RecordAdmin):
    def get_urls(self) -> list[Any]:
        views: list[tuple[str, Any, str]] = [
            ("messages/<int:seq>/", self.revise_view, "revise_message"),
            ("turns/<int:turn_id>/calls/<int:number>/", turn_views.call_view, "model_call"),
            ("turns/<int:turn_id>/verdict/", turn_views.verdict_view, "judge_turn"),
            ("turns/<int:turn_id>/replay/", turn_views.replay_view, "replay_turn"),
            ("turns/<int:turn_id>/case/", turn_views.case_view, "save_case"),
            ("reviewed/", require_POST(self.reviewed_view), "mark_reviewed"),
        ]
        for_staff = self.admin_site.admin_view
        own = [path(f"<uuid:pk>/{route}", for_staff(view), name=name) for route, view, name in views]
        return [*own, *super().get_urls()]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        reader(request)
        conversation = self.get_object(request, object_id)
        if conversation is None:
            raise Http404
        page = Paginator(conversation.events.all(), PAGE_EVENTS).get_page(request.GET.get("page"))
        totals = conversation.turns.aggregate(
            turns=Count("pk"),
            tokens_in=Sum("input_tokens"),
            tokens_out=Sum("output_tokens"),
            spent=Sum("cost"),
        )
        context = {"page": page, "stretches": timeline(conversation, list(page)), "totals": totals}
        context["summary"] = current_summary(conversation.pk)
        return self._render(request, "transcript", conversation, title=str(conversation), **context)

    def reviewed_view(self, request: HttpRequest, pk: UUID) -> HttpResponse:
        """Then on to the next in the queue, as the reviewer last had it filtered."""
        user = reader(request, REVIEW)
        if "undo" in request.POST:
            mark_unreviewed(pk, by=user)
            return redirect(transcript_url(pk))
        mark_reviewed(pk, by=user, seen_through=seen_through(request))
        query = request.session.get(QUEUE_FILTER, "")
        with suppress(Refused):  # The queue's page says what is wrong with the filter.
            queue = Filter(QueryDict(query)).selection().as_queue()
            if following := next((each for each in queue.first(2) if each != pk), None):
                self.message_user(request, gettext("Marked as reviewed. This is the next in the queue."))
                return redirect(transcript_url(following))
        return redirect(f"{reverse('admin:review_queue')}?{query}".rstrip("?"))

    def revise_view(self, request: HttpRequest, pk: UUID, seq: int) -> HttpResponse:
        user = reader(request, "conversations.revise_message")
        message = get_object_or_404(Event, conversation=pk, seq=seq, kind__in=Event.WRITTEN_KINDS)
        text, problem = request.POST.get("text", message.text), ""
        if request.method == "POST":
            began = timezone.now()
            try:
                if "_redact" in request.POST:
                    redact_message(pk, seq, by=user)
                else:
                    correct_message(pk, seq, text, by=user)
            except Refused as refusal:
                problem = reworded(str(refusal))
            else:
                done = (
                    gettext("Message %(number)s is redacted.")
                    if "_redact" in request.POST
                    else gettext("Message %(number)s is saved.")
                )
                self.message_user(request, done % {"number": seq})
                for case in message.conversation.cases.filter(updated_at__gte=began):
                    notice = gettext(
                        "%(case)s quoted it, and may no longer test what it did. Please look at it."
                    )
                    link = format_html(
                        '<a href="{}">{}</a>', case.get_absolute_url(), notice % {"case": case}
                    )
                    self.message_user(request, link, "warning")
                return redirect(transcript_url(pk, seq))
        title = gettext("Correct or redact message %(seq)s") % {"seq": seq}
        return self._render(request, "revise", message.conversation, title=title, text=text, problem=problem)

    def _render(
        self, request: HttpRequest, name: str, conversation: Conversation, **context: Any
    ) -> HttpResponse:
        context |= self.admin_site.each_context(request) | {"opts": self.opts, "conversation": conversation}
        return render(request, f"admin/transcripts/{name}.html", context)
