from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from pydantic import BaseModel, Field

from agents_app.definitions.actions import import_team, version_of
from agents_app.definitions.models import Team
from agents_app.definitions.specs import check_team, draft_spec, has_unpublished_changes
from agents_app.spec.advice import warnings
from agents_app.spec.yaml_form import dump_team, load_team
from support.core.errors import Refused

from .access import ApiRequest, Key
from .schemas import PAGE_SIZE, Limit, Line, Page, page_of

VIEW_TEAM = "definitions.view_team"
router = Router(tags=["teams"], auth=Key(VIEW_TEAM))

_YAML = {"content": {"application/yaml": {"schema": {"type": "object", "description": "A team file."}}}}


class TeamOut(BaseModel):
    slug: str
    name: str
    live_release: int | None = Field(description="Its number.")
    canary_release: int | None
    canary_share: int


class DraftOut(TeamOut):
    has_unpublished_changes: bool
    version: str = Field(description="Changes with each edit and release.")


class ImportedOut(DraftOut):
    warnings: list[str]


def _teams() -> QuerySet[Team]:
    rows = Team.objects.select_related("live_release", "canary_release")
    return rows.defer("live_release__snapshot", "canary_release__snapshot")


def team_named(slug: str) -> Team:
    return get_object_or_404(_teams(), slug=slug)


@router.get("", response=Page[TeamOut])
def list_teams(request: ApiRequest, after: Line = "", limit: Limit = PAGE_SIZE) -> Any:
    """By slug."""
    teams = _teams().filter(slug__gt=after).order_by("slug")
    return page_of(request, teams, limit, cursor="slug", present=_present)


@router.get("/{slug}", response=DraftOut)
def read_team(request: ApiRequest, slug: Line) -> Any:
    """What is live, and whether the draft differs."""
    team = team_named(slug)
    return _present(team) | {
        "has_unpublished_changes": has_unpublished_changes(team),
        "version": version_of(team),
    }


@router.get("/{slug}/yaml", openapi_extra={"responses": {200: {"description": "OK", **_YAML}}})
def export_draft(request: ApiRequest, slug: Line) -> HttpResponse:
    """The draft as a team file."""
    return HttpResponse(
        dump_team(draft_spec(team_named(slug))), content_type="application/yaml; charset=utf-8"
    )


@router.put(
    "/{slug}/yaml",
    response={200: ImportedOut, 201: ImportedOut},
    auth=Key("definitions.add_team"),
    openapi_extra={"requestBody": {"required": True, **_YAML}},
)
def import_draft(request: ApiRequest, slug: Line, version: Line = "") -> Any:
    """The body is a team file. It replaces the draft or makes the team, and publishes nothing.

    Given a `version`, it is refused if the team has changed since you read that.
    """
    spec = load_team(request.body, check_team)
    if spec.slug != slug:
        raise Refused(f"The file is for the team “{spec.slug}”, and the path names another.")
    existed = Team.objects.filter(slug=slug).exists()
    import_team(spec, by=request.auth.account, reviewed=version)
    return Status(
        200 if existed else 201, read_team(request, slug) | {"warnings": [*map(str, warnings(spec))]}
    )


def _present(team: Team) -> dict[str, Any]:
    return vars(team) | {
        "live_release": team.live_release and team.live_release.number,
        "canary_release": team.canary_release and team.canary_release.number,
    }
