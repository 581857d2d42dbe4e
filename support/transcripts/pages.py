"""One conversation's pages in the admin."""

from typing import Any, cast
from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import Http404, HttpRequest, HttpResponse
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
from support.review.actions import current_summary, mark_reviewed, mark_unreviewed, next_to_review

from . import turn_views
from .timeline import timeline

PAGE_EVENTS = 200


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
        if not self.has_view_permission(request):
            raise PermissionDenied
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
        """Then on to the next in the queue."""
        if not request.user.has_perm(turn_views.MAY_REVIEW):
            raise PermissionDenied
        user, seen = cast(User, request.user), request.POST.get("seen_through", "")
        if not (seen.isdecimal() and len(seen) < 10):
            mark_unreviewed(pk, by=user)
            return redirect("admin:conversations_conversation_change", pk)
        mark_reviewed(pk, by=user, seen_through=int(seen))
        if following := next_to_review(after=pk):
            self.message_user(request, gettext("Marked as reviewed. This is the next in the queue."))
            return redirect("admin:conversations_conversation_change", following)
        self.message_user(request, gettext("Marked as reviewed. No other conversation waits for review."))
        return redirect("admin:conversations_conversation_changelist")

    def revise_view(self, request: HttpRequest, pk: UUID, seq: int) -> HttpResponse:
        if not request.user.has_perm("conversations.revise_message"):
            raise PermissionDenied
        message = get_object_or_404(Event, conversation=pk, seq=seq, kind__in=Event.WRITTEN_KINDS)
        text, problem = request.POST.get("text", message.text), ""
        if request.method == "POST":
            began = timezone.now()
            try:
                if "_redact" in request.POST:
                    redact_message(pk, seq, by=cast(User, request.user))
                else:
                    correct_message(pk, seq, text, by=cast(User, request.user))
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
                transcript = reverse("admin:conversations_conversation_change", args=[pk])
                return redirect(f"{transcript}?page={(seq - 1) // PAGE_EVENTS + 1}#e{seq}")
        title = gettext("Correct or redact message %(seq)s") % {"seq": seq}
        return self._render(request, "revise", message.conversation, title=title, text=text, problem=problem)

    def _render(
        self, request: HttpRequest, name: str, conversation: Conversation, **context: Any
    ) -> HttpResponse:
        context |= self.admin_site.each_context(request) | {"opts": self.opts, "conversation": conversation}
        return render(request, f"admin/transcripts/{name}.html", context)
