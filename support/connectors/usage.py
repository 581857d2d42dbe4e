"""Who depends on a tool."""

from collections.abc import Iterator

from django.db.models import F, Q
from django.utils.translation import gettext as _

from agents_app.definitions.models import Agent, Release, Rule
from agents_app.definitions.specs import release_spec
from agents_app.definitions.tools import known_tools
from agents_app.runtime.tools import ToolSpec
from agents_app.spec.references import check_references
from agents_app.spec.validation import InvalidTeam

from .models import Change


def live_releases_naming(name: str) -> list[Release]:
    is_live = Q(team__live_release=F("pk")) | Q(team__canary_release=F("pk"))
    releases = Release.objects.filter(is_live).select_related("team").defer("snapshot")
    return [release for release in releases if name in release_spec(release.digest).tool_names]


def _named(release: Release) -> str:
    return _("%(release)s of %(team)s, which is live") % {"release": release, "team": release.team}


def users_of(name: str) -> Iterator[str]:
    yield from map(_named, live_releases_naming(name))
    parts: list[Agent | Rule] = [*Agent.objects.select_related("team"), *Rule.objects.select_related("team")]
    for part in parts:
        if name in part.tools:
            yield _("%(part)s in the draft of %(team)s") % {"part": part.name, "team": part.team}
    if count := Change.objects.filter(tool=name, status__in=Change.UNFINISHED).count():
        yield _("Unfinished changes: %(count)s") % {"count": count}


def broken_by(edited: ToolSpec) -> Iterator[str]:
    """An edit is live at once, so it must not leave a live guardrail rule testing what no longer exists."""
    for release in live_releases_naming(edited.name):
        spec = release_spec(release.digest)
        try:
            check_references(spec, tools=known_tools() | {edited.name: edited}, providers=spec.providers)
        except InvalidTeam as faults:
            yield _("This would break %(release)s. %(cause)s") % {"release": _named(release), "cause": faults}
