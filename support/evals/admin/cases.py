from typing import Any, cast

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext, pgettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models import Team
from support.accounts.actions import audit

from ..columns import text_of_value
from ..labels import expectations_in_words
from ..models import Case, Result
from ..script import Script
from .case_form import CaseForm
from .files import export_view, import_view
from .pages import page
from .runs import run_the_draft

TEAM_FILTER = "team__id__exact"


def _team_asked_for(request: HttpRequest) -> Team | None:
    """The one in the address, the one that the list was filtered by, or the only one."""
    filters = QueryDict(request.GET.get("_changelist_filters", ""))
    asked = request.GET.get("team") or request.GET.get(TEAM_FILTER) or filters.get(TEAM_FILTER)
    teams = list(Team.objects.all())
    return teams[0] if len(teams) == 1 else next((team for team in teams if str(team.pk) == asked), None)


@admin.register(Case)
class CaseAdmin(admin.ModelAdmin):
    form = CaseForm
    actions = ["run", "include", "set_aside"]
    list_display = ["title", "expects", "team", "last_result"]
    list_filter = ["team", "is_active"]
    list_select_related = ["team"]
    ordering = ["-pk"]
    readonly_fields = ["team_name", "source", "whole_case"]
    search_fields = ["words"]
    view_on_site = False

    class Media:
        css = {"all": ["switchboard/evals.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Case]:
        results = Result.objects.filter(case=OuterRef("pk"), is_live=False, run__state="finished").order_by(
            "-pk"
        )
        latest = {f"last_{name}": Subquery(results.values(name)[:1]) for name in ("state", "run", "position")}
        latest["last_rehearsed"] = Subquery(results.values("run__is_rehearsal")[:1])
        return cast(QuerySet[Case], super().get_queryset(request).annotate(**latest))

    def get_fieldsets(self, request: HttpRequest, obj: Case | None = None) -> Any:
        if obj and not self.has_change_permission(request, obj):
            return [(None, {"fields": ["team_name", "whole_case", "is_active"]})]
        has_source = obj and obj.conversation_id and request.user.has_perm("conversations.view_conversation")
        about = [*(["team_name"] if obj else []), *(["source"] if has_source else [])]
        return [
            (None, {"fields": [*about, "messages", "name", "is_active", "version"]}),
            (
                _("What should happen"),
                {"fields": ["agent", "blocked", "refund", "says", "never_says", "language"]},
            ),
            (_("The made-up customer"), {"fields": ["customer", "context", "orders"]}),
            (_("Finer expectations"), {"fields": ["path", "tools", "never_tools", "rubric"]}),
        ]

    def get_form(
        self, request: HttpRequest, obj: Case | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        return type(form.__name__, (form,), {"team": obj.team if obj else _team_asked_for(request)})

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        team = _team_asked_for(request)
        if team is None and self.has_add_permission(request):
            return page(request, "choose_team", title=gettext("Add a case"), teams=Team.objects.all())
        return super().add_view(request, form_url, {"subtitle": team})

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        context = {"title": pgettext("evals", "Cases"), "team": _team_asked_for(request)}
        return super().changelist_view(request, context)

    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        return [
            path("import/", guard(import_view), name="evals_case_import"),
            path("export/", guard(export_view), name="evals_case_export"),
            *super().get_urls(),
        ]

    @admin.display(description=pgettext_lazy("evals", "Case"), ordering="pk")
    def title(self, case: Case) -> str:
        said = Truncator(" / ".join(case.data["messages"])).chars(140)
        return format_html("{}<small>{}</small>", said, case.data.get("name", ""))

    @admin.display(description=_("expects"))
    def expects(self, case: Case) -> str:
        return Truncator(" · ".join(expectations_in_words(case.script))).chars(160)

    @admin.display(description=_("last result"), ordering="last_state")
    def last_result(self, case: Any) -> str:
        if not case.has_expectations:
            return format_html('<span class="badge error">{}</span>', gettext("Needs an expectation"))
        if not case.is_active:
            return format_html('<span class="badge">{}</span>', gettext("Set aside"))
        if not case.last_state:
            return self.get_empty_value_display()
        text = str(Result.State(case.last_state).label)
        text = gettext("%(result)s (rehearsal)") % {"result": text} if case.last_rehearsed else text
        url = reverse("admin:evals_result", args=[case.last_run, case.last_position])
        return format_html('<a class="badge {}" href="{}">{}</a>', case.last_state, url, text)

    @admin.display(description=_("team"))
    def team_name(self, case: Case) -> str:
        return str(case.team)  # No link: a reviewer may not open the team.

    @admin.display(description=_("Saved from"))
    def source(self, case: Case) -> str:
        url = reverse("admin:conversations_conversation_change", args=[case.conversation_id])
        return format_html('<a href="{}">{}</a>', url, gettext("Open the conversation that it came from"))

    @admin.display(description=pgettext_lazy("evals", "Case"))
    def whole_case(self, case: Case) -> str:
        named = [name for name in Script.model_fields if name in case.data]
        return "\n".join(
            f"{CaseForm.base_fields[name].label}: {text_of_value(name, case.data[name])}" for name in named
        )

    def has_run_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("evals.add_run")

    @admin.action(description=_("Run only these on the draft"), permissions=["run"])
    def run(self, request: HttpRequest, cases: QuerySet[Case]) -> HttpResponse | None:
        if len(teams := Team.objects.filter(pk__in=cases.values("team"))) == 1:
            return run_the_draft(request, teams[0], list(cases.values_list("pk", flat=True)))
        self.message_user(request, gettext("Choose the cases of one team."), "error")
        return None

    @admin.action(description=_("Include in runs"), permissions=["change"])
    def include(self, request: HttpRequest, cases: QuerySet[Case]) -> None:
        self._switch(request, cases, is_active=True)

    @admin.action(description=_("Set aside"), permissions=["change"])
    def set_aside(self, request: HttpRequest, cases: QuerySet[Case]) -> None:
        self._switch(request, cases, is_active=False)

    def _switch(self, request: HttpRequest, cases: QuerySet[Case], *, is_active: bool) -> None:
        """Audited, since a case that is set aside no longer holds a publish back."""
        for team in Team.objects.filter(pk__in=cases.values("team")):
            ids = list(cases.filter(team=team).values_list("pk", flat=True))
            team.cases.filter(pk__in=ids).update(is_active=is_active)
            audit(
                "cases.included" if is_active else "cases.set_aside",
                team,
                actor=cast(User, request.user),
                cases=ids,
            )
