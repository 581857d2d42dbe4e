from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from agents_app.definitions.models import Team
from agents_app.definitions.specs import check_team, draft_spec
from agents_app.spec.validation import InvalidTeam
from support.accounts.access import require
from support.core.errors import Refused

from ..models import Run
from ..progress import progress_of
from ..report import Report
from ..runs import cancel_run, start_run
from .pages import page
from .thresholds import thresholds_view

RESULTS_A_PAGE = 100


def run_the_draft(request: HttpRequest, team: Team, only: list[int] | None = None) -> HttpResponse | None:
    """Go to the new run, or leave a message that says why there is none."""
    try:
        check_team(spec := draft_spec(team))
        return redirect(start_run(team, spec, by=cast(User, request.user), only=only))
    except (InvalidTeam, Refused) as refusal:
        messages.error(request, str(refusal))
        return None


@admin.register(Run)
class RunAdmin(admin.ModelAdmin):
    list_display = ["title", "team", "outcome", "passed", "started_by", "started_at"]
    list_filter = ["team"]
    list_select_related = ["team", "started_by"]
    ordering = ["-pk"]

    class Media:
        css = {"all": ["switchboard/evals.css"]}

    def has_change_permission(self, request: HttpRequest, obj: Run | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Run | None = None) -> bool:
        """Only along with their team."""
        return bool(request.resolver_match and "definitions_team" in str(request.resolver_match.url_name))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return super().get_queryset(request).defer("snapshot")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": gettext("Runs")})

    @admin.display(description=Run._meta.verbose_name, ordering="pk")
    def title(self, run: Run) -> str:
        return str(run)

    @admin.display(description=_("outcome"))
    def outcome(self, run: Run) -> str:
        tone, text = "", run.get_state_display()
        if run.state == Run.State.FINISHED:
            meets = run.summary["meets_thresholds"]
            tone, text = (
                ("passed", gettext("Meets its thresholds"))
                if meets
                else ("failed", gettext("Below its thresholds"))
            )
        return format_html('<span class="badge {}">{}</span>', tone, text)

    @admin.display(description=_("cases passed"))
    def passed(self, run: Run) -> str:
        if run.state != Run.State.FINISHED:
            return self.get_empty_value_display()
        if run.is_rehearsal:
            return gettext("%(passed)s of %(cases)s (rehearsal)") % dict(run.summary)
        return gettext("%(passed)s of %(cases)s") % dict(run.summary)

    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        return [
            path("<int:pk>/progress/", guard(self.progress_view), name="evals_run_progress"),
            path("<int:pk>/cancel/", guard(require_POST(self.cancel_view)), name="evals_run_cancel"),
            path("<int:pk>/case/<int:position>/", guard(self.result_view), name="evals_result"),
            path("thresholds/<int:team_id>/", guard(thresholds_view), name="evals_thresholds"),
            *super().get_urls(),
        ]

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        require(request, "evals.add_run")
        runnable = Q(cases__is_active=True, cases__has_expectations=True)
        teams = Team.objects.annotate(runnable=Count("cases", filter=runnable)).order_by("-runnable", "pk")
        chosen = next((team for team in teams if str(team.pk) == request.POST.get("team")), None)
        if chosen and (started := run_the_draft(request, chosen)):
            return started
        shown = [team for team in teams if str(team.pk) == request.GET.get("team")] or teams
        return page(request, "start", title=gettext("Run a team's cases"), teams=shown)

    @method_decorator(require_safe)
    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        require(request, "evals.view_run")
        if not (run := self.get_object(request, object_id)):
            raise Http404
        context: dict[str, Any] = {"title": f"{run} · {run.team}", "run": run}
        if not run.is_running:
            report = Report(run)
            pairs = sorted(report.pairs, key=lambda pair: (not pair.is_worse, pair.result.state == "passed"))
            context |= {
                "report": report,
                "pairs": Paginator(pairs, RESULTS_A_PAGE).get_page(request.GET.get("page")),
            }
        return page(request, "run", **context)

    def progress_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        require(request, "evals.view_run")
        run = get_object_or_404(self.get_queryset(request), pk=pk)
        if not run.is_running:
            return HttpResponseClientRefresh()
        return render(request, "admin/evals/_progress.html", {"run": run, "progress": progress_of(run)})

    def cancel_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        require(request, "evals.add_run")
        cancel_run(run := get_object_or_404(Run, pk=pk))
        return redirect(run)

    def result_view(self, request: HttpRequest, pk: int, position: int) -> HttpResponse:
        require(request, "evals.view_run")
        run = get_object_or_404(self.get_queryset(request), pk=pk)
        if not (results := list(run.results.filter(position=position).order_by("is_live"))):
            raise Http404
        sides = [(result, run.spec_of(result)) for result in results]
        return page(request, "result", title=str(results[0]), run=run, sides=sides)
