from typing import Any, cast

from django.contrib import admin
from django.db.models import Exists, OuterRef, Subquery
from django.db.models.functions import Left
from django.http import HttpRequest
from django.utils.translation import gettext, pgettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.runtime.values import Kind
from support.conversations.models import Conversation, Event
from support.turns.models import Turn

from .pages import TranscriptPages


class ReviewFilter(admin.SimpleListFilter):
    title = pgettext_lazy("transcript", "review")
    parameter_name = "review"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("marked", gettext("Marked for review"))]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(is_marked=True) if self.value() else queryset


@admin.register(Conversation)
class ConversationAdmin(TranscriptPages):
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
