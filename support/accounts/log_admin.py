"""The audit log's list, which stays quick at millions of entries: it never counts or groups them all."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agents_app.definitions.admin.records import RecordAdmin

from .models import AuditEntry

MOST_LISTED = 10_000
MAX_WORDS = 8
_REST_OF_A_UUID = re.compile(r"-[0-9a-f-]{27}$")


class NewestOnly(Paginator):
    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        return int(rows.order_by().values("pk")[:MOST_LISTED].count())


def _actions() -> Iterator[str]:
    """Each is one step along the index, where DISTINCT would read all of it."""
    names, name = AuditEntry.objects.order_by("action").values_list("action", flat=True), ""
    while name := names.filter(action__gt=name).first() or "":
        yield name


class TopicFilter(admin.SimpleListFilter):
    title = pgettext_lazy("audit log", "subject")
    parameter_name = "topic"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        self.topics: dict[str, list[str]] = {}
        for action in _actions():
            self.topics.setdefault(action.partition(".")[0], []).append(action)
        return [(topic, topic) for topic in self.topics]

    def queryset(self, request: HttpRequest, queryset: QuerySet[AuditEntry]) -> QuerySet[AuditEntry]:
        topic = self.value()
        return queryset.filter(action__in=self.topics.get(topic, [])) if topic else queryset


class DayFilter(admin.DateFieldListFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.title = pgettext_lazy("audit log", "date")


class AuditEntryAdmin(RecordAdmin):
    list_display = ["at", "who", "deed", "about", "summary"]
    fields = readonly_fields = ("at", "who", "deed", "subject", "summary")
    list_filter = [("at", DayFilter), TopicFilter, "actor"]
    list_select_related = ["actor"]
    ordering = ["-at", "-pk"]
    sortable_by = ["at"]
    search_fields = ["subject"]
    search_help_text = _(
        "Search for a person, an action, an ID or an order. The newest 10,000 matches are listed. "
        "Nobody can change or delete an entry."
    )
    change_list_template = "admin/accounts/log.html"
    paginator = NewestOnly
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[AuditEntry], search_term: str
    ) -> tuple[QuerySet[AuditEntry], bool]:
        for word in search_term.replace("\0", "").split()[:MAX_WORDS]:
            found = Q(subject__icontains=word) | Q(action__icontains=word) | Q(details__icontains=word)
            if (escaped := json.dumps(word)[1:-1]) != word:  # As SQLite stores it.
                found |= Q(details__icontains=escaped)
            people = User.objects.filter(username__icontains=word).values_list("pk", flat=True)
            queryset = queryset.filter(found | Q(actor__in=list(people)))
        return queryset, False

    @admin.display(description=pgettext_lazy("audit log", "who"))
    def who(self, entry: AuditEntry) -> str:
        return entry.who

    @admin.display(description=_("Action"))
    def deed(self, entry: AuditEntry) -> str:
        return entry.action

    @admin.display(description=pgettext_lazy("audit log", "subject"))
    def about(self, entry: AuditEntry) -> str:
        query, short = urlencode({"subject": entry.subject}), _REST_OF_A_UUID.sub("…", entry.subject)
        return format_html('<a href="?{}" title="{}">{}</a>', query, entry.subject, short)

    @admin.display(description=_("details"))
    def summary(self, entry: AuditEntry) -> str:
        return entry.summary
