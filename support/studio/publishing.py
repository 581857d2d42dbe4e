"""The pages of a publish: review the draft, then follow it through the gate."""

from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext

from agents_app.definitions.actions import version_of
from agents_app.definitions.admin.drafts import MAY_PUBLISH
from agents_app.definitions.models import Release, Team
from agents_app.definitions.models.releases import MAX_NOTE
from agents_app.definitions.specs import live_spec, release_spec
from agents_app.spec.advice import warnings
from agents_app.spec.diff import changes_between
from agents_app.spec.validation import InvalidTeam
from support.accounts.access import require
from support.core.errors import Refused
from support.evals.report import Report

from . import gate
from .comparison import side_by_side
from .models import Publication
from .overview import examined
from .pages import MAY_REPLACE, page, posted_share, viewed_team


class PublishForm(forms.Form):
    note = forms.CharField(max_length=MAX_NOTE, required=False)
    reviewed = forms.CharField()


def announce(request: HttpRequest, release: Release, *, rolled_back: bool = False) -> None:
    news = (
        gettext("Rolled back. %(release)s of %(team)s is live from the next turn on.")
        if rolled_back
        else gettext("%(release)s of %(team)s is live from the next turn on.")
    )
    messages.success(request, news % {"release": release, "team": release.team})
    for warning in warnings(release_spec(release.digest)):
        messages.warning(request, warning)


def save_and_publish(request: HttpRequest, team: Team, reviewed: str) -> HttpResponse | None:
    """For the button on the admin's forms."""
    return _publish(request, team, reviewed=reviewed)


def _publish(request: HttpRequest, team: Team, **options: Any) -> HttpResponse | None:
    """Return the page on which to follow it, unless it is live already."""
    try:
        outcome = gate.publish(team, by=cast(User, request.user), **options)
    except Refused as refusal:
        raise InvalidTeam(str(refusal).rstrip(".。")) from None
    if isinstance(outcome, Publication):
        return redirect(outcome)
    if outcome.is_canary:
        return redirect("studio:canary", team.pk)
    announce(request, outcome)
    return None


def review(request: HttpRequest, pk: int) -> HttpResponse:
    team = viewed_team(request, pk)
    if request.method == "POST" and (next_page := _submit(request, team)):
        return next_page
    # First, so that an edit made while the page is drawn counts as unseen.
    reviewed = version_of(team)
    spec, problems, advice = examined(team)
    return page(
        request,
        "publish",
        title=gettext("Review and publish %(team)s") % {"team": team},
        team=team,
        problems=problems,
        warnings=advice,
        sections=side_by_side(changes_between(live_spec(team), spec)) if spec else [],
        reviewed=reviewed,
        ticked=request.POST.getlist("parts"),
        as_canary=(request.POST or request.GET).get("to") == "canary",
        cases=team.cases.runnable().count(),
        may_discard=request.user.has_perms(MAY_REPLACE),
    )


def _submit(request: HttpRequest, team: Team) -> HttpResponse | None:
    require(request, MAY_PUBLISH)
    form = PublishForm(request.POST)
    parts = request.POST.getlist("parts") if team.live_release else None
    share = posted_share(request) if request.POST.get("to") == "canary" else None
    try:
        if not form.is_valid():
            raise InvalidTeam(gettext("A note may have %(limit)s characters at most") % {"limit": MAX_NOTE})
        if parts == []:
            raise InvalidTeam(gettext("Tick what you want to publish"))
        next_page = _publish(request, team, parts=parts, share=share, **form.cleaned_data)
    except InvalidTeam as invalid:
        messages.error(request, gettext("Not published. %(problems)s") % {"problems": invalid})
        if invalid.problems[0].location and not examined(team)[1]:
            messages.warning(
                request,
                gettext("The whole draft is sound, so what you ticked needs a part that you did not."),
            )
        return None
    return next_page or redirect("studio:team", team.pk)


def follow(request: HttpRequest, pk: int, key: int) -> HttpResponse:
    team = viewed_team(request, pk)
    publication = get_object_or_404(team.publications, pk=key)
    if request.method == "POST" and _decide(request, publication):
        return redirect(publication)
    if publication.is_checking and not (publication.run and publication.run.is_running):
        gate.settle(key)  # The page can be back before the worker has done it.
        return redirect(publication)
    context: dict[str, Any] = {"publication": publication, "run": publication.run}
    if run := publication.run:
        before = release_spec(publication.baseline.digest)
        context["sections"] = side_by_side(changes_between(before, run.spec))
        context["report"] = Report(run) if run.state == run.State.FINISHED else None
        context["warnings"] = warnings(run.spec)
    return page(
        request, "publication", title=gettext("Publishing %(team)s") % {"team": team}, team=team, **context
    )


def _decide(request: HttpRequest, publication: Publication) -> bool:
    user = require(request, MAY_PUBLISH)
    try:
        if "reason" in request.POST:
            gate.override(publication, by=user, reason=request.POST["reason"])
        elif "cancel" in request.POST:
            gate.cancel(publication)
    except (InvalidTeam, Refused) as refusal:
        messages.error(request, str(refusal))
        publication.refresh_from_db()
        return False
    return True
