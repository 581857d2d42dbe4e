from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max
from django.dispatch import Signal
from django.utils.translation import gettext, gettext_noop

from agents_app.spec.diff import TEAM_PART, Change, changes_between, changes_in_data, with_parts
from agents_app.spec.team import TeamSpec
from agents_app.spec.validation import InvalidTeam

from .drafts import editing, lock_team, write_draft
from .models import Provider, Release, Team
from .models.releases import AGENT_ROLLED_BACK, ROLLED_BACK
from .specs import check_still_runs, check_team, draft_data, draft_spec, live_spec, release_spec

NO_TEAM = "new"

going_live = Signal()
"""Sent with `team` and `by` under the team's lock, just before its live release is replaced."""


def publish_team(team: Team, *, by: User | None, note: str = "") -> Release:
    """Make the draft live unevaluated. What staff publish goes through the studio's gate instead."""
    return go_live(*freeze(team), by=by, note=note)


def freeze(team: Team, *, parts: Collection[str] | None = None, reviewed: str = "") -> tuple[Team, TeamSpec]:
    """The team as it is now, and a checked snapshot of its draft, or of its live release with these parts.

    `reviewed` is the `version_of` what the editor was shown, so that nothing goes live unseen.
    """
    with transaction.atomic():  # Or a save could land between two of the reads.
        team = lock_team(team.pk)
        spec, live = draft_spec(team), live_spec(team)
        _check_unchanged(reviewed, version_of(team))
    if live and parts is not None and _changed_parts(live, spec).difference(parts):
        spec = with_parts(live, spec, parts)
    check_team(spec)
    return team, spec


def _changed_parts(live: TeamSpec, draft: TeamSpec) -> set[str]:
    return {change.part for change in changes_between(live, draft)}


def version_of(team: Team) -> str:
    """Changes with each release and each edit."""
    return f"{team.live_release_id}:{team.edits.aggregate(last=Max('pk'))['last']}"


def _check_unchanged(reviewed: str, version: str) -> None:
    if reviewed and reviewed != version:
        raise InvalidTeam(
            gettext("The team has changed since you opened this page. Look at the changes again")
        )


@transaction.atomic
def discard_draft(team: Team, *, by: User | None, reviewed: str = "") -> None:
    team = lock_team(team.pk)
    _check_unchanged(reviewed, version_of(team))
    if live := live_spec(team):
        _replace_draft(team, live, by=by, how=gettext_noop("Discarded the unpublished changes"))


def roll_back(release: Release, *, by: User | None, agent: str = "", reviewed: str = "") -> Release:
    """Publish an earlier release again, or one agent as it was in it.

    The draft follows, or the next publish would bring the fault back. No unpublished edit is lost.
    """
    if release.is_canary:
        raise InvalidTeam(gettext("%(release)s was only a canary, and never live") % {"release": release})
    with transaction.atomic():
        team = lock_team(release.team_id)
        _check_unchanged(reviewed, version_of(team))
        live, spec = live_spec(team), release_spec(release.digest)
        assert live
        note = ROLLED_BACK % {"number": release.number}
        if agent:
            if agent not in spec.by_slug:
                raise InvalidTeam(
                    gettext("%(release)s has no agent “%(agent)s”") % {"release": release, "agent": agent}
                )
            note = AGENT_ROLLED_BACK % {"agent": spec.agent(agent).name, "number": release.number}
            check_team(spec := with_parts(live, spec, [agent]))
        return go_live_with_draft(team, spec, by=by, note=note, how=gettext_noop("Followed a rollback"))


def go_live_with_draft(team: Team, spec: TeamSpec, *, by: User | None, how: str, **details: str) -> Release:
    """For a locked team. Its draft follows the spec, in the parts that have no unpublished changes."""
    check_still_runs(spec)
    was_live = live_spec(team)
    assert was_live
    with suppress(InvalidTeam):  # The draft stays whole, and the caller sees that it differs.
        draft = draft_spec(team)
        untouched = {TEAM_PART, *was_live.by_slug, *spec.by_slug} - _changed_parts(was_live, draft)
        _replace_draft(team, with_parts(draft, spec, untouched), by=by, how=how)
    return go_live(team, spec, by=by, **details)


def go_live(team: Team, spec: TeamSpec, *, by: User | None, **details: str) -> Release:
    """Swap it in for the live release that `team` was read with. No change leaves that one in place."""
    if team.live_release and team.live_release.digest == spec.digest:
        return team.live_release
    with transaction.atomic():
        check_still_live(team, locked := lock_team(team.pk))
        going_live.send(Team, team=locked, by=by)
        team.live_release = add_release(team, spec, published_by=by, **details)
        team.save(update_fields=["live_release"])
    return team.live_release


def check_still_live(as_read: Team, locked: Team) -> None:
    if locked.live_release_id != as_read.live_release_id:
        raise InvalidTeam(
            gettext("Someone else has just published this team. Look at their release, then try again")
        )


def add_release(team: Team, spec: TeamSpec, **details: Any) -> Release:
    """For a locked team."""
    number = (team.releases.aggregate(last=Max("number"))["last"] or 0) + 1
    return team.releases.create(
        number=number, snapshot=spec.model_dump(mode="json"), digest=spec.digest, **details
    )


class ImportPreview(NamedTuple):
    team: Team | None
    """The one whose draft would be replaced."""
    changes: list[Change]
    version: str


def preview_import(spec: TeamSpec) -> ImportPreview:
    team = Team.objects.filter(slug=spec.slug).first()
    if team is None:
        return ImportPreview(None, changes_between(None, spec), NO_TEAM)
    version = version_of(team)
    try:
        return ImportPreview(team, changes_between(draft_spec(team), spec), version)
    except InvalidTeam:
        return ImportPreview(team, changes_in_data(draft_data(team), spec.model_dump(mode="json")), version)


@transaction.atomic
def import_team(spec: TeamSpec, *, by: User | None = None, reviewed: str = "") -> Team:
    """Replace the draft of the team with this slug, or make the team. Its releases stay."""
    check_team(spec)
    team, is_new = Team.objects.get_or_create(slug=spec.slug)
    _check_unchanged(reviewed, NO_TEAM if is_new else version_of(lock_team(team.pk)))
    _replace_draft(team, spec, by=by, how=gettext_noop("Imported a file"))
    return team


def _replace_draft(team: Team, spec: TeamSpec, *, by: User | None, how: str) -> None:
    with editing(team, by=by, how=how):
        write_draft(team, spec)


def add_environment_provider() -> None:
    """Give the provider that the environment describes a row, for its prices, timeout and fallback."""
    if settings.ENVIRONMENT_PROVIDER:
        is_default = not Provider.objects.filter(is_default=True).exists()
        Provider.objects.get_or_create(name=Provider.ENVIRONMENT, defaults={"is_default": is_default})
