"""Start a canary, change its share, and end it. Each takes the team's lock, and is audited."""

from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from agents_app.definitions.actions import add_release, go_live_with_draft
from agents_app.definitions.drafts import lock_team
from agents_app.definitions.models import Release, Team
from agents_app.definitions.models.releases import PROMOTED
from agents_app.definitions.specs import release_spec
from agents_app.spec.team import TeamSpec
from support.accounts.actions import audit
from support.core.errors import Conflict, Refused

from .models import SHARES, Canary
from .tallies import tallies_of

MAY_OVERRIDE = "evals.override_gate"


def check_share(share: int) -> None:
    if share not in SHARES:
        raise Refused(gettext("A canary's share is a whole percentage from 1 to 99."))


def start_canary(team: Team, spec: TeamSpec, *, share: int, by: User | None, **details: str) -> Release:
    """Only for the gate, which has locked the team and found no canary running."""
    assert team.live_release
    assert not team.canary_release
    release = add_release(team, spec, published_by=by, is_canary=True, **details)
    canary = Canary.objects.create(release=release, baseline=team.live_release)
    _send(team, release, share)
    audit("canary.started", canary, actor=by, **_named(canary), share=share)
    return release


@transaction.atomic
def change_share(canary: Canary, share: int, *, by: User) -> None:
    """For new conversations. Those that have begun stay where they are."""
    check_share(share)
    team = _lock_running(canary)
    if share == team.canary_share:
        return
    if share > team.canary_share:
        _check_may_widen(canary, by)
    audit("canary.share_changed", canary, actor=by, **_named(canary), before=team.canary_share, share=share)
    _send(team, canary.release, share)
    canary.share_changed_at = timezone.now()
    canary.save(update_fields=["share_changed_at"])


@transaction.atomic
def stop_canary(canary: Canary, *, by: User) -> None:
    """The draft keeps the changes, for the editor to mend or discard."""
    _end(_lock_running(canary), canary, Canary.State.STOPPED, by)


@transaction.atomic
def promote_canary(canary: Canary, *, by: User) -> Release:
    """It passed the gate against the release that is still live, so its cases are not run again."""
    team, tried = _lock_running(canary), canary.release
    _check_may_widen(canary, by)
    _end(team, canary, Canary.State.PROMOTED, by)
    return go_live_with_draft(
        team,
        release_spec(tried.digest),
        by=by,
        how=gettext_noop("Followed a canary's promotion"),
        note=PROMOTED % {"number": tried.number},
        override_reason=tried.override_reason,
    )


def end_with_its_baseline(team: Team, by: User | None, **_: Any) -> None:
    """A canary is built on the live release, so it would keep alive what a rollback takes away."""
    if team.canary_release_id:
        _end(team, Canary.objects.get(pk=team.canary_release_id), Canary.State.OVERTAKEN, by)


def _lock_running(canary: Canary) -> Team:
    team = lock_team(canary.release.team_id)
    if team.canary_release_id != canary.pk:
        raise Conflict(gettext("This canary has already ended."))
    return team


def _check_may_widen(canary: Canary, user: User) -> None:
    if canary.release.override_reason and not user.has_perm(MAY_OVERRIDE):
        raise Refused(
            gettext(
                "The gate refused this canary and was overridden, so only someone who may override it can "
                "send the canary to more customers."
            )
        )


def _end(team: Team, canary: Canary, state: Canary.State, by: User | None) -> None:
    audit(f"canary.{state}", canary, actor=by, **_named(canary), share=team.canary_share)
    _send(team, None, 0)
    canary.state, canary.ended_at, canary.ended_by = state, timezone.now(), by
    canary.save(update_fields=["state", "ended_at", "ended_by"])
    # Counting takes a moment, for which nothing should stay locked.
    transaction.on_commit(partial(tallies_of, canary), robust=True)


def _send(team: Team, release: Release | None, share: int) -> None:
    team.canary_release, team.canary_share = release, share
    team.save(update_fields=["canary_release", "canary_share"])


def _named(canary: Canary) -> dict[str, Any]:
    return {"team": canary.release.team.slug, "release": canary.release.number}
