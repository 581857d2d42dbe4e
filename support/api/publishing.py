from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Router, Status
from pydantic import BaseModel, Field

from agents_app.definitions.admin.drafts import MAY_PUBLISH
from agents_app.definitions.models import Release
from agents_app.definitions.models.releases import MAX_NOTE
from support.evals.progress import progress_of
from support.evals.report import Report
from support.studio import gate
from support.studio.models import Publication

from .access import ApiRequest, Key
from .schemas import Id, Input, Line, Prose
from .teams import VIEW_TEAM, team_named

router = Router(tags=["teams"], auth=Key(MAY_PUBLISH))


class PublishIn(Input):
    note: Prose = Field("", max_length=MAX_NOTE)
    version: Line = Field("", description="Refuse if the team has changed since you read this.")
    share: int | None = Field(None, description="Start a canary for this percentage of new conversations.")


class ProgressOut(BaseModel):
    total: int = Field(description="Each case counts twice, since the live release plays it too.")
    done: int
    passed: int
    failed: int
    errors: int


class PublicationOut(BaseModel):
    id: int | None = Field(description="Null if there was nothing to check.")
    state: Publication.State
    release: int | None = Field(description="Its number, once it is published.")
    progress: ProgressOut | None = None
    reasons: list[str] = Field([], description="Why it was refused or dropped.")


_PLAIN = PublishIn()


@router.post("/{slug}/publish", response={200: PublicationOut, 202: PublicationOut})
def publish(request: ApiRequest, slug: Line, body: PublishIn = _PLAIN) -> Any:
    """Publish the draft through the gate.

    202 while its cases run: read the publication until its `state` is no longer `checking`.
    """
    outcome = gate.publish(
        team_named(slug), by=request.auth.account, note=body.note, reviewed=body.version, share=body.share
    )
    if isinstance(outcome, Release):
        return Status(200, {"id": None, "state": Publication.State.PUBLISHED, "release": outcome.number})
    return Status(202, _present(outcome))


@router.get("/{slug}/publications/{int:id}", response=PublicationOut, auth=Key(VIEW_TEAM))
def read_publication(request: ApiRequest, slug: Line, id: Id) -> Any:
    """How far the gate has come, and what it decided."""
    return _present(get_object_or_404(Publication, team__slug=slug, pk=id))


@router.post("/{slug}/publications/{int:id}/cancel", response=PublicationOut)
def cancel_publication(request: ApiRequest, slug: Line, id: Id) -> Any:
    """409 once its cases have run."""
    gate.cancel(get_object_or_404(Publication, team__slug=slug, pk=id))
    return read_publication(request, slug, id)


def _present(publication: Publication) -> dict[str, Any]:
    run, reasons = publication.run, [publication.why_dropped] if publication.why_dropped else []
    if run and publication.state == Publication.State.REFUSED:
        reasons = [str(miss) for miss in Report(run).misses]
    return vars(publication) | {
        "release": publication.release and publication.release.number,
        "progress": run and asdict(progress_of(run)),
        "reasons": reasons,
    }
