"""Discard a draft, roll a release back, and read a team's history."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery, Value
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from agents_app.definitions import actions
from agents_app.definitions.admin.drafts import MAY_PUBLISH
from agents_app.definitions.models import DraftEdit, Release, Team
from agents_app.definitions.specs import has_unpublished_changes, live_spec, release_spec
from agents_app.spec.diff import Change, changes_between
from agents_app.spec.validation import InvalidTeam
from support.accounts.access import require

from .comparison import Section, side_by_side
from .gate import CHECKING
from .pages import MAY_REPLACE, page, viewed_team
from .publishing import announce

PAGE_MOMENTS = 25


@require_POST
def discard(request: HttpRequest, pk: int) -> HttpResponse:
    team, user = viewed_team(request, pk), require(request, *MAY_REPLACE)
    try:
        if CHECKING.filter(team=team).exists():  # It would make live what the editor wants gone.
            raise InvalidTeam(gettext("These changes are being published. Cancel that first"))
        actions.discard_draft(team, by=user, reviewed=request.POST.get("reviewed", ""))
    except InvalidTeam as invalid:
        messages.error(request, gettext("Nothing was discarded. %(problems)s") % {"problems": invalid})
        return redirect("studio:publish", pk)
    messages.success(
        request, gettext("The draft is the same as the live release again. The history keeps what it said.")
    )
    if team.canary_release_id:
        messages.warning(request, gettext("The canary is still running."))
    return redirect("studio:team", pk)


def roll_back(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    team = viewed_team(request, pk)
    release = get_object_or_404(team.releases, number=number)
    if release.is_canary and request.method == "GET":
        return redirect("studio:canary", pk, number)
    if request.method == "POST":
        user, agent = require(request, MAY_PUBLISH), request.POST.get("agent", "")
        try:
            restored = actions.roll_back(
                release, by=user, agent=agent, reviewed=request.POST.get("reviewed", "")
            )
        except InvalidTeam as invalid:
            messages.error(request, gettext("Not rolled back. %(problems)s") % {"problems": invalid})
        else:
            announce(request, restored, rolled_back=True)
            if has_unpublished_changes(Team.objects.get(pk=pk)):
                messages.warning(
                    request, gettext("Parts of the draft with unpublished changes were left as they are.")
                )
            return redirect("studio:team", pk)
    spec = release_spec(release.digest)
    return page(
        request,
        "roll_back",
        title=gettext("Roll %(team)s back to release %(number)s") % {"team": team, "number": number},
        team=team,
        release=release,
        reviewed=actions.version_of(team),
        sections=side_by_side(changes_between(live_spec(team), spec)),
        restorable=list(spec.by_slug),
    )


@dataclass(frozen=True)
class Moment:
    at: datetime
    sections: list[Section]
    edit: DraftEdit | None = None
    release: Release | None = None


def history(request: HttpRequest, pk: int) -> HttpResponse:
    team = viewed_team(request, pk)
    keys: Any = team.releases.values_list("published_at", Value("release"), "pk")
    if "releases" not in request.GET:
        keys = keys.union(team.edits.values_list("at", Value("edit"), "pk"))
    shown = Paginator(keys.order_by("-published_at"), PAGE_MOMENTS).get_page(request.GET.get("page"))
    edits = team.edits.filter(pk__in=[key for _, kind, key in shown if kind == "edit"])
    moments = [
        Moment(edit.at, side_by_side(Change(**each) for each in edit.changes), edit=edit) for edit in edits
    ]
    moments += _release_moments(team, [key for _, kind, key in shown if kind == "release"])
    moments.sort(key=lambda moment: moment.at, reverse=True)
    return page(
        request,
        "history",
        title=gettext("History of %(team)s") % {"team": team},
        team=team,
        moments=moments,
        page=shown,
    )


def _release_moments(team: Team, keys: list[int]) -> list[Moment]:
    """Each is compared with the release that was live before it."""
    were_live = team.releases.filter(is_canary=False, number__lt=OuterRef("number")).order_by("-number")
    releases = team.releases.filter(pk__in=keys).annotate(before=Subquery(were_live.values("digest")[:1]))
    moments = []
    for release in releases.select_related("published_by", "trial__ended_by", "publication").defer(
        "snapshot"
    ):
        changes = changes_between(
            release_spec(release.before) if release.before else None, release_spec(release.digest)
        )
        moments.append(Moment(release.published_at, side_by_side(changes), release=release))
    return moments
