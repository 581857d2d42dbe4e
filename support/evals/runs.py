"""Start, cancel, finish and prune runs. `working.py` plays their cases."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from agents_app.definitions.endpoints import model_status
from agents_app.definitions.models import Team
from agents_app.spec.team import TeamSpec
from support.core.background import wake
from support.core.errors import Refused
from support.environment.install import DEMO_MARKER

from .checks import scores_of, unmet_checks
from .models import Case, Result, Run, Thresholds
from .report import Report
from .signals import run_finished

CASES_AT_ONCE = 4
RUNS_AT_ONCE = 2
MAX_UNFINISHED = 10
LEASE = timedelta(seconds=30)
KEPT_PER_TEAM = 30
KEPT_FOR = timedelta(days=90)
_CANCELLED = gettext_noop("The run was cancelled first.")


@transaction.atomic
def start_run(
    team: Team,
    spec: TeamSpec,
    *,
    by: User | None,
    only: Sequence[int] | None = None,
    cases: Sequence[Case] | None = None,
    in_background: bool = True,
    compare: bool = True,
    rehearse: bool = False,
) -> Run:
    """Freeze the spec and the cases, which are the team's, `only` some of them, or `cases` from a file.

    Without `in_background` no worker takes it up, and the caller calls `run_to_end`.
    """
    if cases is None:  # Locked, or a redaction could miss the copies.
        stored = (
            team.cases.runnable() if only is None else team.cases.filter(pk__in=only, has_expectations=True)
        )
        cases = list(stored.select_for_update(no_key=True).order_by("pk"))
    if not cases:
        raise Refused(gettext("This team has no cases to run. Add or import some first."), code="no_cases")
    if in_background and team.runs.filter(state=Run.State.RUNNING).count() >= MAX_UNFINISHED:
        raise Refused(gettext("Too many runs of this team are waiting. Let them finish, or cancel some."))
    live = Team.objects.select_related("live_release").get(pk=team.pk).live_release
    is_of_live = bool(live and live.digest == spec.digest)
    run = Run.objects.create(
        team=team,
        snapshot=spec.model_dump(mode="json"),
        digest=spec.digest,
        live_release=live if compare or is_of_live else None,
        is_of_live=is_of_live,
        thresholds=Thresholds.of(team).as_data(),
        is_rehearsal=rehearse or _is_a_demo_without_a_model(),
        started_by=by,
        held_until=None if in_background else timezone.now() + LEASE,
        summary={"cases": len(cases)},
    )
    sides = [False, True] if run.live_release and not is_of_live else [False]
    results = []
    for position, case in enumerate(cases, 1):
        frozen = {"case_id": case.pk, "conversation_id": case.conversation_id, "data": case.data}
        scores = scores_of(unmet_checks(case.script))
        results += [
            Result(run=run, position=position, is_live=side, scores=scores, **frozen) for side in sides
        ]
    Result.objects.bulk_create(results, batch_size=500)
    if in_background:
        transaction.on_commit(partial(wake_run, run.pk))
    return run


def _is_a_demo_without_a_model() -> bool:
    """Also for a command that is given the demo's home."""
    is_demo = settings.DEMO or (settings.EMBEDDED and (settings.HOME / DEMO_MARKER).exists())
    return is_demo and model_status() != "connected"


def wake_run(run_id: int, lanes: int = CASES_AT_ONCE) -> None:
    for _ in range(lanes):
        wake("support.evals.tasks.play_next", run_id)


def runs_in_turn() -> list[int]:
    """Those that workers may serve now. The rest wait, so that live chats keep their share of the model."""
    going = Run.objects.filter(Q(held_until=None) | Q(held_until__lt=timezone.now()), state=Run.State.RUNNING)
    return list(going.order_by("pk").values_list("pk", flat=True)[:RUNS_AT_ONCE])


def sweep_runs() -> None:
    for run_id in runs_in_turn():
        busy = Result.objects.filter(run=run_id, state=Result.State.RUNNING, lease_until__gte=timezone.now())
        wake_run(run_id, CASES_AT_ONCE - busy.count())
    if (
        old := Run.objects.filter(started_at__lt=timezone.now() - KEPT_FOR)
        .only("pk")
        .order_by("started_at")
        .first()
    ):
        old.delete()


def lock_running(run_id: int) -> Run | None:
    return (
        Run.objects.select_for_update().defer("snapshot").filter(pk=run_id, state=Run.State.RUNNING).first()
    )


@transaction.atomic
def cancel_run(run: Run) -> None:
    """Cases in flight stop within a few seconds."""
    if locked := lock_running(run.pk):
        give_up(locked, _CANCELLED)
        _end(locked, Run.State.CANCELLED)


def give_up(run: Run, reason: str) -> None:
    run.results.filter(state__in=Result.UNFINISHED).update(state=Result.State.ERROR, error=reason)


def finish_if_done(locked: Run) -> None:
    if not locked.results.filter(state__in=Result.UNFINISHED).exists():
        _end(locked, Run.State.FINISHED)


def _end(run: Run, state: str) -> None:
    run.state, run.finished_at = state, timezone.now()
    report = Report(run)
    run.summary |= {"passed": report.passed, "meets_thresholds": not report.misses}
    run.save(update_fields=["state", "finished_at", "summary"])
    ended = Run.objects.filter(team=run.team_id).exclude(finished_at=None).order_by("-finished_at")
    Run.objects.filter(pk__in=list(ended.values_list("pk", flat=True)[KEPT_PER_TEAM:])).only("pk").delete()
    transaction.on_commit(partial(run_finished.send_robust, Run, run=run))
