from datetime import datetime
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Router
from pydantic import BaseModel, Field

from agents_app.definitions import actions
from agents_app.definitions.admin.drafts import MAY_PUBLISH
from agents_app.definitions.models import Release
from agents_app.definitions.specs import release_spec
from agents_app.spec.yaml_form import dump_team

from .access import ApiRequest, Key
from .schemas import LAST_SEQ, PAGE_SIZE, Input, Limit, Line, Number, Page, page_of
from .teams import team_named

router = Router(tags=["releases"], auth=Key("definitions.view_release"))


class ReleaseOut(BaseModel):
    number: int
    is_live: bool
    is_canary: bool
    digest: str
    note: str
    override_reason: str = Field(description="Set if it was published although the gate had refused it.")
    published_by: str | None
    published_at: datetime


class SnapshotOut(ReleaseOut):
    yaml: str = Field(description="The release as a team file.")


class RollbackIn(Input):
    agent: Line = Field("", description="Roll back only the agent with this slug.")
    version: Line = Field("", description="Refuse if the team has changed since you read this.")


_WHOLE_TEAM = RollbackIn()
_RELEASES = Release.objects.select_related("team", "published_by").defer("snapshot")


@router.get("/{slug}/releases", response=Page[ReleaseOut])
def list_releases(request: ApiRequest, slug: Line, after: Number = LAST_SEQ, limit: Limit = PAGE_SIZE) -> Any:
    """Newest first."""
    releases = _RELEASES.filter(team=team_named(slug), number__lt=after).order_by("-number")
    return page_of(request, releases, limit, cursor="number", present=_present)


@router.get("/{slug}/releases/{int:number}", response=SnapshotOut)
def read_release(request: ApiRequest, slug: Line, number: Number) -> Any:
    """One release, with all that it holds."""
    release = get_object_or_404(_RELEASES, team__slug=slug, number=number)
    return _present(release) | {"yaml": dump_team(release_spec(release.digest))}


@router.post("/{slug}/releases/{int:number}/rollback", response=ReleaseOut, auth=Key(MAY_PUBLISH))
def roll_back(request: ApiRequest, slug: Line, number: Number, body: RollbackIn = _WHOLE_TEAM) -> Any:
    """Publish this release again, at once and as a new one. The draft follows, where it has no edits."""
    release = get_object_or_404(_RELEASES, team__slug=slug, number=number)
    live = actions.roll_back(release, by=request.auth.account, agent=body.agent, reviewed=body.version)
    return _present(_RELEASES.get(pk=live.pk))


def _present(release: Release) -> dict[str, Any]:
    return vars(release) | {
        "is_live": release.team.live_release_id == release.pk,
        "published_by": release.published_by and release.published_by.username,
    }
