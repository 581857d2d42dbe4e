"""A canary's page: its two arms side by side, and the buttons that promote, stop and widen it."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext, pgettext_lazy

from agents_app.definitions.admin.drafts import MAY_PUBLISH
from agents_app.definitions.specs import release_spec
from agents_app.spec.diff import changes_between
from agents_app.spec.validation import InvalidTeam
from support.accounts.access import require
from support.canary import actions
from support.canary.measures import Comparison, Estimate, compare
from support.canary.models import Canary
from support.canary.tallies import tallies_of
from support.core.errors import Refused

from .comparison import side_by_side
from .pages import page, posted_share, viewed_team
from .publishing import announce

EARLIER_LISTED = 10
CHART_WIDTH, CHART_MARGIN = 200, 6
_FINDINGS = {
    "too_few": pgettext_lazy("canary", "Too few to tell"),
    "unclear": pgettext_lazy("canary", "No clear difference"),
    "better": pgettext_lazy("canary", "Better"),
    "worse": pgettext_lazy("canary", "Worse"),
    "higher": pgettext_lazy("canary", "Higher"),
    "lower": pgettext_lazy("canary", "Lower"),
}


def canary_page(request: HttpRequest, pk: int, number: int | None = None) -> HttpResponse:
    """Without a number, the one that is running. Forms name theirs, so an old tab hits no newer one."""
    team = viewed_team(request, pk)
    canaries = Canary.objects.filter(release__team=team).select_related("release", "baseline", "ended_by")
    canaries = canaries.defer("release__snapshot", "baseline__snapshot").order_by("-pk")
    if number is None:
        canary = canaries.filter(state=Canary.State.RUNNING).first()
    else:
        canary = get_object_or_404(canaries, release__number=number)
    if request.method == "POST":
        _act(request, canary if number else None)
        return redirect("studio:canary", pk, number)
    return page(
        request,
        "canary",
        title=gettext("Canary of %(team)s") % {"team": team},
        team=team,
        earlier=canaries.exclude(state=Canary.State.RUNNING)[:EARLIER_LISTED],
        **(_shown(canary, is_recent="recent" in request.GET) if canary else {}),
    )


def _act(request: HttpRequest, canary: Canary | None) -> None:
    user = require(request, MAY_PUBLISH)
    if canary is None:
        raise Http404
    try:
        if "promote" in request.POST:
            announce(request, actions.promote_canary(canary, by=user))
        elif "stop" in request.POST:
            actions.stop_canary(canary, by=user)
            messages.success(
                request, gettext("Stopped. Everyone gets the live release from their next turn on.")
            )
        else:
            actions.change_share(canary, posted_share(request), by=user)
            messages.success(request, gettext("The share applies to new conversations from now on."))
    except (InvalidTeam, Refused) as refusal:
        messages.error(request, str(refusal))


def _shown(canary: Canary, *, is_recent: bool) -> dict[str, Any]:
    since = canary.share_changed_at if is_recent and canary.is_running else None
    tallies = tallies_of(canary, since)
    specs = release_spec(canary.baseline.digest), release_spec(canary.release.digest)
    return {
        "canary": canary,
        "release": canary.release,
        "since": since,
        "tallies": tallies,
        "rows": [_row(comparison) for comparison in compare(tallies)],
        "sections": side_by_side(changes_between(*specs)),
    }


def _row(comparison: Comparison) -> dict[str, Any]:
    words = comparison.measure.in_words
    estimates = {"canary": comparison.canary, "live": comparison.live}
    ends = [end for estimate in estimates.values() for end in estimate.interval or ()]

    def x(value: float) -> int:
        """Each row has a scale of its own, which just holds its intervals."""
        part = (value - min(ends)) / (max(ends) - min(ends)) if max(ends) > min(ends) else 0.5
        return CHART_MARGIN + round(part * (CHART_WIDTH - 2 * CHART_MARGIN))

    def arm(name: str, estimate: Estimate) -> dict[str, Any]:
        shown: dict[str, Any] = {"name": name, "size": estimate.size, "count": estimate.count}
        if estimate.value is not None:
            shown["value"] = words(estimate.value)
            if estimate.interval:
                low, high = estimate.interval
                shown |= {
                    "low": words(low),
                    "high": words(high),
                    "marks": (x(low), x(estimate.value), x(high)),
                }
        return shown

    return {
        "measure": comparison.measure,
        "arms": [arm(*each) for each in estimates.items()],
        "finding": comparison.finding,
        "verdict": _FINDINGS[comparison.finding],
    }
