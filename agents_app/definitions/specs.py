"""Read a team's draft, or one of its releases, as a spec."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext

from agents_app.runtime.tools import TOOLS
from agents_app.spec import context
from agents_app.spec.output import output_fields
from agents_app.spec.references import Scope, check_references
from agents_app.spec.team import TeamSpec
from agents_app.spec.validation import InvalidTeam, parse_team

from .models import Consultation, ContextField, Handoff, Part, Provider, Release, Team
from .prepared import prepared
from .tools import known_tools


def draft_data(team: Team) -> dict[str, Any]:
    """The draft as it stands, valid or not."""
    agents = list(team.agents.select_related("provider"))
    handoffs, consults = (
        _grouped(model.objects.filter(source__team=team).select_related("target"), "source_id")
        for model in (Handoff, Consultation)
    )
    rules = _grouped(team.rules.select_related("provider"), "agent_id")
    return {
        "slug": team.slug,
        "name": team.name,
        "entry": next((agent.slug for agent in agents if agent.pk == team.entry_agent_id), ""),
        "instructions": team.instructions,
        "context": [field.as_data() for field in team.context_fields.all()],
        "routes": [route.as_data() for route in team.routes.select_related("target")],
        "rules": rules[None],
        "agents": [
            agent.as_data()
            | {"handoffs": handoffs[agent.pk], "consults": consults[agent.pk], "rules": rules[agent.pk]}
            for agent in agents
        ],
    }


def _grouped(rows: Iterable[Part], key: str) -> dict[int | None, list[dict[str, Any]]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, key)].append(row.as_data())
    return groups


def draft_spec(team: Team) -> TeamSpec:
    data = draft_data(team)
    if not data["entry"]:
        raise InvalidTeam(
            gettext("Choose the team's entry agent")
            if data["agents"]
            else gettext("Add an agent to the team first")
        )
    return parse_team(data)


def check_team(spec: TeamSpec) -> None:
    """Raise InvalidTeam unless the team can run on this install."""
    check_references(spec, tools=known_tools(), providers=_provider_names())


def check_still_runs(spec: TeamSpec) -> None:
    """All that can keep a team that has been live from running again."""
    if gone := spec.providers - _provider_names():
        raise InvalidTeam(
            gettext("The provider “%(name)s” must first be added in the admin again") % {"name": min(gone)}
        )
    tools = known_tools()
    if lost := spec.tool_names.difference(tools):
        raise InvalidTeam(gettext("The tool “%(name)s” must first be added again") % {"name": min(lost)})
    if spec.tool_names.difference(TOOLS):  # Edited since, one may lack a field that a rule tests.
        check_references(spec, tools=tools, providers=spec.providers)


def draft_scope(team: Team) -> Scope:
    """What a form for a part of this team may name."""
    if team.pk is None:
        return Scope({}, {}, known_tools(), _provider_names())
    fields = {row.name: context.ContextField(**row.as_data()) for row in team.context_fields.all()}
    outputs = {
        slug: output_fields(schema) for slug, schema in team.agents.values_list("slug", "output_schema")
    }
    return Scope(fields, outputs, known_tools(), _provider_names())


def shop_fields() -> list[context.ContextField]:
    """The context fields that the shop may set, in every team's draft."""
    fields = (context.ContextField(**row.as_data()) for row in ContextField.objects.all())
    return [field for field in fields if "shop" in field.set_by]


def _provider_names() -> set[str]:
    return set(Provider.objects.values_list("name", flat=True))


@lru_cache(maxsize=32)
def release_spec(digest: str) -> TeamSpec:
    """Releases never change, so each is read once."""
    return TeamSpec.model_validate(
        Release.objects.filter(digest=digest).values_list("snapshot", flat=True)[0]
    )


def live_spec(team: Team) -> TeamSpec | None:
    return release_spec(team.live_release.digest) if team.live_release else None


def published_spec(team_id: int) -> TeamSpec:
    """For a team that customers can reach. Unlike `live_spec`, it needs no row and loads no snapshot."""
    return release_spec(Team.objects.values_list("live_release__digest", flat=True).get(pk=team_id))


def has_unpublished_changes(team: Team) -> bool:
    try:
        return team.live_release is None or draft_spec(team).digest != team.live_release.digest
    except InvalidTeam:
        return True


def live_team(slug: str = "") -> Team | None:
    """The published team with this slug or, given none, the oldest published team."""
    return next(iter(_named(slug) if slug else _oldest()), None)


@prepared
def _named(slug: str) -> QuerySet[Team]:
    return Team.objects.filter(live_release__isnull=False, slug=slug)


@prepared
def _oldest() -> QuerySet[Team]:
    return Team.objects.filter(live_release__isnull=False).order_by("pk")[:1]
