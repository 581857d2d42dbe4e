from django.http import HttpRequest, HttpResponse

from agents_app.definitions.models import Team
from agents_app.definitions.specs import check_team, draft_spec
from agents_app.spec.advice import warnings
from agents_app.spec.team import TeamSpec
from agents_app.spec.validation import InvalidTeam, Problem

from .graph import team_graph
from .hits import with_recent_hits
from .pages import page, viewed_team


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    team = viewed_team(request, pk)
    _, problems, advice = examined(team)
    return page(
        request,
        "overview",
        title=team.name,
        team=team,
        problems=problems,
        warnings=advice,
        graph=team_graph(team),
        agents=team.agents.prefetch_related("handoffs__target", "consults__target"),
        routes=team.routes.select_related("target"),
        rules=with_recent_hits(team.rules.select_related("agent")),
    )


def examined(team: Team) -> tuple[TeamSpec | None, list[Problem], list[str]]:
    """The draft if it can be read, what keeps it from being published, and what merely looks wrong."""
    spec = None
    try:
        spec = draft_spec(team)
        check_team(spec)
    except InvalidTeam as invalid:
        return spec, invalid.problems, []
    return spec, [], warnings(spec)
