from typing import Any, cast
from uuid import UUID

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count, Exists, OuterRef, Subquery, Sum
from django.db.models.functions import Left
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext, pgettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.admin.records import RecordAdmin
from agents_app.definitions.rewording import reworded
from agents_app.runtime.values import Kind
from support.conversations.models import Conversation, Event
from support.conversations.revisions import correct_message, redact_message
from support.core.errors import Refused
from support.turns.models import Turn

from .timeline import timeline

PAGE_EVENTS = 200


class ReviewFilter(admin.SimpleListFilter):
    title = pgettext_lazy("transcript", "review")
    parameter_name = "review"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("marked", gettext("Marked for review"))]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(is_marked=True) if self.value() else queryset


@admin.register(Conversation)
class ConversationAdmin(RecordAdmin):
    list_display = ["who", "opening", "state", "review", "updated_at"]
    list_filter = [ReviewFilter, "owner", "is_resolved", "team"]
    list_select_related = ["customer"]
    search_fields = ["customer__name", "customer__external_id", "customer__email"]
    search_help_text = _("By the customer's name, ID or e-mail address.")
    ordering = ["-updated_at"]
    list_per_page = 50
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> Any:
        conversations = super().get_queryset(request)
        if request.resolver_match and "object_id" in request.resolver_match.kwargs:
            return conversations  # Only the list leaves out those with nothing written.
        written = Event.objects.filter(conversation=OuterRef("pk"), kind=Kind.CUSTOMER)
        opening = Subquery(written.values(start=Left("text", 90))[:1])
        marked = Exists(Turn.objects.filter(conversation=OuterRef("pk"), needs_review=True))
        return conversations.filter(last_seq__gt=0).annotate(first_words=opening, is_marked=marked)

    @admin.display(description=_("state"))
    def state(self, conversation: Conversation) -> str:
        return str(conversation.state)

    @admin.display(description=pgettext_lazy("transcript", "review"))
    def review(self, conversation: Any) -> str:
        return pgettext("transcript", "Marked") if conversation.is_marked else ""

    @admin.display(description=_("customer"))
    def who(self, conversation: Conversation) -> str:
        return str(conversation.customer)

    @admin.display(description=_("first message"))
    def opening(self, conversation: Any) -> str:
        return cast(str, conversation.first_words)

    def get_urls(self) -> list[Any]:
        revise = self.admin_site.admin_view(self.revise_view)
        return [path("<uuid:pk>/messages/<int:seq>/", revise, name="revise_message"), *super().get_urls()]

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
        context = {"page": page, "timeline": timeline(conversation, list(page)), "totals": totals}
        return self._render(request, "transcript", conversation, title=str(conversation), **context)

    def revise_view(self, request: HttpRequest, pk: UUID, seq: int) -> HttpResponse:
        if not request.user.has_perm("conversations.revise_message"):
            raise PermissionDenied
        message = get_object_or_404(Event, conversation=pk, seq=seq, kind__in=Event.WRITTEN_KINDS)
        text, problem = request.POST.get("text", message.text), ""
        if request.method == "POST":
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
                transcript = reverse("admin:conversations_conversation_change", args=[pk])
                return redirect(f"{transcript}?page={(seq - 1) // PAGE_EVENTS + 1}")
        title = gettext("Correct or redact message %(seq)s") % {"seq": seq}
        return self._render(request, "revise", message.conversation, title=title, text=text, problem=problem)

    def _render(
        self, request: HttpRequest, name: str, conversation: Conversation, **context: Any
    ) -> HttpResponse:
        context |= self.admin_site.each_context(request) | {"opts": self.opts, "conversation": conversation}
        return render(request, f"admin/transcripts/{name}.html", context)
