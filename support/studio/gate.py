"""The one way to publish: freeze the draft, run the team's cases on that snapshot, then swap it in.

Each step takes the team's lock for a moment. Nothing is held while the cases run.
"""

from collections.abc import Collection
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext, gettext_noop

from agents_app.definitions.actions import check_still_live, freeze, go_live
from agents_app.definitions.drafts import lock_team
from agents_app.definitions.models import Release, Team
from agents_app.definitions.models.releases import MAX_NOTE
from agents_app.definitions.specs import check_still_runs
from agents_app.guardrails.folding import is_blank
from agents_app.spec.team import TeamSpec
from agents_app.spec.validation import InvalidTeam
from support.accounts.actions import audit
from support.canary.actions import MAY_OVERRIDE, check_share, start_canary
from support.core.background import wake
from support.core.errors import Conflict, Refused
from support.evals.models import Run
from support.evals.report import Report
from support.evals.runs import cancel_run, start_run

from .models import Publication

State = Publication.State
CHECKING = Publication.objects.filter(state=State.CHECKING)

_CANCELLED = gettext_noop("It was cancelled before its cases had run.")
_REPLACED = gettext_noop("A newer publish took its place.")
_OVERTAKEN = gettext_noop("Another release came first, while its cases ran.")


def publish(
    team: Team,
    *,
    by: User | None,
    note: str = "",
    parts: Collection[str] | None = None,
    reviewed: str = "",
    share: int | None = None,
    in_background: bool = True,
) -> Release | Publication:
    """To everyone or, given a `share`, as a canary. A release comes back if there was nothing to check.

    Without `in_background`, the caller plays the publication's run, and then calls `settle`.
    """
    seen, spec = freeze(team, parts=parts, reviewed=reviewed)
    with transaction.atomic():
        team = lock_team(team.pk)
        live = team.live_release
        is_a_change = not live or live.digest != spec.digest
        if share is not None:
            _check_canary(share, has_a_rival=bool(live) and is_a_change)
        if is_a_change:
            check_still_live(seen, team)
            _check_no_canary(team)
        if same := _make_way(team, spec, share, by):
            return same
        if not (live and is_a_change and team.cases.runnable().exists()):
            return _release(team, spec, share, by=by, note=note)
        run = start_run(team, spec, by=by, in_background=in_background)
        return team.publications.create(baseline=live, run=run, note=note, share=share, asked_by=by)


def _check_canary(share: int, *, has_a_rival: bool) -> None:
    check_share(share)
    if not has_a_rival:
        raise Refused(gettext("A canary needs a live release, and a change to compare with it."))


def _check_no_canary(team: Team) -> None:
    if team.canary_release:
        raise Refused(
            gettext("Release %(number)s is running as a canary. Promote it or stop it first.")
            % {"number": team.canary_release.number},
            code="canary_running",
        )


def _make_way(team: Team, spec: TeamSpec, share: int | None, by: User | None) -> Publication | None:
    """Return the publication under way if it is this same one. An editor's own older one gives way."""
    if not (earlier := CHECKING.filter(team=team).first()):
        return None
    if earlier.run and (earlier.run.digest, earlier.share) == (spec.digest, share):
        return earlier
    if earlier.asked_by != by:
        raise Conflict(
            gettext("The cases are still running for a publish by %(author)s. Wait for it, or cancel it.")
            % {"author": earlier.author}
        )
    _drop(earlier, _REPLACED)
    return None


def _release(team: Team, spec: TeamSpec, share: int | None, *, by: User | None, **details: str) -> Release:
    if share is None:
        return go_live(team, spec, by=by, **details)
    return start_canary(team, spec, share=share, by=by, **details)


def is_refused(report: Report) -> bool:
    return bool(report.errors or (report.misses and report.is_worse_than_live))


def settle(publication_id: int) -> None:
    """Publish or refuse it, if its run has ended. Anyone may call this, at any time and again."""
    ready = CHECKING.filter(pk=publication_id).exclude(run__state=Run.State.RUNNING)
    if not (publication := ready.first()):
        return
    run = publication.run
    report = Report(run) if run and run.state == Run.State.FINISHED else None
    # In English, like all that is stored.
    with transaction.atomic(), translation.override(settings.LANGUAGE_CODE):
        team = lock_team(publication.team_id)
        if not ready.exists():
            return
        if report is None:
            _drop(publication, _CANCELLED)
        elif is_refused(report):
            ready.update(state=State.REFUSED)
        else:
            try:
                _let_through(team, publication, by=publication.asked_by)
            except (InvalidTeam, Refused) as refusal:
                _drop(publication, str(refusal))


@transaction.atomic
def override(publication: Publication, *, by: User | None, reason: str) -> Release:
    """Publish the very snapshot that was refused. `by` is None only for the command."""
    if by and not by.has_perm(MAY_OVERRIDE):
        raise PermissionDenied
    reason = checked_reason(reason)
    team = lock_team(publication.team_id)
    publication.refresh_from_db()
    if publication.release:
        return publication.release
    if not publication.can_be_overridden:
        raise Conflict(gettext("This refusal is out of date. Publish again."))
    release = _let_through(team, publication, by=by, override_reason=reason)
    details = {"team": team.slug, "release": release.number, "run": publication.run_id}
    audit("gate.overridden", release, actor=by, reason=reason, **details)
    return release


def checked_reason(reason: str) -> str:
    if is_blank(reason) or len(reason) > MAX_NOTE or "\0" in reason:
        raise Refused(
            gettext("An override needs a reason, of %(limit)s characters at most.") % {"limit": MAX_NOTE}
        )
    return reason.strip()


def _let_through(team: Team, publication: Publication, *, by: User | None, **details: str) -> Release:
    assert publication.run
    if team.live_release_id != publication.baseline_id:
        raise Conflict(gettext(_OVERTAKEN))
    _check_no_canary(team)
    check_still_runs(spec := publication.run.spec)
    publication.state = State.PUBLISHED
    publication.save(update_fields=["state"])  # First, or it would be overtaken by its own release.
    drop_overtaken(team)
    publication.release = _release(team, spec, publication.share, by=by, note=publication.note, **details)
    publication.save(update_fields=["release"])
    return publication.release


@transaction.atomic
def cancel(publication: Publication) -> None:
    lock_team(publication.team_id)
    if not CHECKING.filter(pk=publication.pk).exists():
        raise Conflict(gettext("It is too late to cancel: the cases have already run."))
    _drop(publication, _CANCELLED)


def _drop(publication: Publication, why: str) -> None:
    publication.state, publication.why_dropped = State.DROPPED, why
    publication.save(update_fields=["state", "why_dropped"])
    if publication.run:
        cancel_run(publication.run)


def drop_overtaken(team: Team, **_: Any) -> None:
    """Its cases are being compared with a release that is about to be replaced."""
    if publication := CHECKING.filter(team=team).first():
        _drop(publication, _OVERTAKEN)


def settle_after(run: Run, **_: Any) -> None:
    for pk in CHECKING.filter(run=run).values_list("pk", flat=True):
        settle(pk)


def wake_due_publications() -> None:
    """For a worker that died between the last case and the swap."""
    for pk in CHECKING.exclude(run__state=Run.State.RUNNING).values_list("pk", flat=True):
        wake("support.studio.tasks.settle_publication", pk)
