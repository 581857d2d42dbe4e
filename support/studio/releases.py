"""Review and publish a draft, discard it, roll a release back, and read a team's history."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Value
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from agents_app.definitions import actions
from agents_app.definitions.admin.drafts import MAY_PUBLISH, announce
from agents_app.definitions.models import DraftEdit, Release, Team
from agents_app.definitions.models.releases import MAX_NOTE
from agents_app.definitions.specs import has_unpublished_changes, live_spec, release_spec
from agents_app.spec.diff import Change, changes_between
from agents_app.spec.validation import InvalidTeam

from .comparison import Section, side_by_side
from .overview import examined
from .pages import MAY_REPLACE, page, require, viewed_team

PAGE_MOMENTS = 25


class PublishForm(forms.Form):
    note = forms.CharField(max_length=MAX_NOTE, required=False)
    reviewed = forms.CharField()


def publish(request: HttpRequest, pk: int) -> HttpResponse:
    team = viewed_team(request, pk)
    if request.method == "POST" and _published(request, team):
        return redirect("studio:team", pk)
    # First, so that an edit made while the page is drawn counts as unseen.
    reviewed = actions.version_of(team)
    spec, problems, warnings = examined(team)
    return page(
        request,
        "publish",
        title=gettext("Review and publish %(team)s") % {"team": team},
        team=team,
        problems=problems,
        warnings=warnings,
        sections=side_by_side(changes_between(live_spec(team), spec)) if spec else [],
        reviewed=reviewed,
        ticked=request.POST.getlist("parts"),
        may_discard=request.user.has_perms(MAY_REPLACE),
    )


def _published(request: HttpRequest, team: Team) -> bool:
    user, form = require(request, [MAY_PUBLISH]), PublishForm(request.POST)
    parts = request.POST.getlist("parts") if team.live_release else None
    try:
        if not form.is_valid():
            raise InvalidTeam(gettext("A note may have %(limit)s characters at most") % {"limit": MAX_NOTE})
        if parts == []:
            raise InvalidTeam(gettext("Tick what you want to publish"))
        announce(request, actions.publish_team(team, by=user, parts=parts, **form.cleaned_data))
    except InvalidTeam as invalid:
        messages.error(request, gettext("Not published. %(problems)s") % {"problems": invalid})
        if invalid.problems[0].location and not examined(team)[1]:
            messages.warning(
                request,
                gettext("The whole draft is sound, so what you ticked needs a part that you did not."),
            )
        return False
    return True


@require_POST
def discard(request: HttpRequest, pk: int) -> HttpResponse:
    team, user = viewed_team(request, pk), require(request, MAY_REPLACE)
    try:
        actions.discard_draft(team, by=user, reviewed=request.POST.get("reviewed", ""))
    except InvalidTeam as invalid:
        messages.error(request, gettext("Nothing was discarded. %(problems)s") % {"problems": invalid})
        return redirect("studio:publish", pk)
    messages.success(
        request, gettext("The draft is the same as the live release again. The history keeps what it said.")
    )
    return redirect("studio:team", pk)


def roll_back(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    team = viewed_team(request, pk)
    release = get_object_or_404(team.releases, number=number)
    if request.method == "POST":
        user, agent = require(request, [MAY_PUBLISH]), request.POST.get("agent", "")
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
    releases = list(team.releases.filter(pk__in=keys).select_related("published_by").defer("snapshot"))
    earlier = team.releases.filter(number__in=[release.number - 1 for release in releases])
    digests = dict(earlier.values_list("number", "digest"))
    moments = []
    for release in releases:
        before = release_spec(digests[release.number - 1]) if release.number > 1 else None
        sections = side_by_side(changes_between(before, release_spec(release.digest)))
        moments.append(Moment(release.published_at, sections, release=release))
    return moments
