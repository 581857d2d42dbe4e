"""Take one case of a run, and hand in its outcome. All of it happens under the run's lock."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from agents_app.definitions.endpoints import load_endpoints
from agents_app.definitions.specs import release_spec
from agents_app.runtime.values import REHEARSAL, Endpoint
from agents_app.spec.team import TeamSpec

from .fit import misfits
from .models import Result, Run
from .reuse import earlier_outcome, fingerprint
from .runs import CASES_AT_ONCE, LEASE, finish_if_done, give_up, lock_running

MAX_ATTEMPTS = 3
OUTAGE_AFTER = 12
_LOST = gettext_noop("The worker that ran this case was lost again and again.")
_OUTAGE = gettext_noop("It was not tried, because the model had failed on so many cases in a row.")


@dataclass(frozen=True)
class Claim:
    result: Result
    spec: TeamSpec
    endpoints: dict[str, Endpoint]
    fingerprint: str
    known: dict[str, Any] | None
    """Its outcome, if that takes no playing."""

    @property
    def while_ours(self) -> QuerySet[Result]:
        return Result.objects.filter(
            pk=self.result.pk, state=Result.State.RUNNING, attempts=self.result.attempts
        )


def error(reason: str) -> dict[str, Any]:
    return {"state": Result.State.ERROR, "error": reason}


@transaction.atomic
def claim_case(run_id: int) -> Claim | None:
    if not (run := lock_running(run_id)):
        return None
    now, running = timezone.now(), list(run.results.filter(state=Result.State.RUNNING))
    result = next((row for row in running if row.lease_until and row.lease_until < now), None)
    if result is None and len(running) < CASES_AT_ONCE:
        result = run.results.filter(state=Result.State.WAITING).order_by("pk").first()
    if result is None:
        finish_if_done(run)  # A redaction may have ended its last case.
        return None
    result.state, result.lease_until, result.attempts = Result.State.RUNNING, now + LEASE, result.attempts + 1
    if not Result.objects.filter(pk=result.pk, state__in=Result.UNFINISHED).update(
        state=result.state, lease_until=result.lease_until, attempts=result.attempts
    ):
        return None
    return _claim(run, result)


def _claim(run: Run, result: Result) -> Claim:
    if result.is_live:
        spec = release_spec(Run.objects.values_list("live_release__digest", flat=True).get(pk=run.pk))
    else:
        spec = _frozen_spec(run.digest)
    endpoints = _endpoints(run, spec)
    mark = fingerprint(result, spec, endpoints)
    if result.attempts > MAX_ATTEMPTS:
        known: dict[str, Any] | None = error(_LOST)
    elif result.is_live:  # If it lacks an agent that the draft adds, it just fails the case.
        known = earlier_outcome(mark)
    else:
        known = next((error(reason) for _, reason in misfits(result.script, spec)), None)
    return Claim(result, spec, endpoints, mark, known)


def _endpoints(run: Run, spec: TeamSpec) -> dict[str, Endpoint]:
    """A run keeps to the kind of model that its scores are labelled with."""
    if run.is_rehearsal:
        return dict.fromkeys(["", *spec.providers], REHEARSAL)
    return {name: endpoint for name, endpoint in load_endpoints().items() if endpoint is not REHEARSAL}


@lru_cache(maxsize=8)
def _frozen_spec(digest: str) -> TeamSpec:
    return Run.objects.filter(digest=digest)[0].spec


def renew(claim: Claim) -> bool:
    return bool(claim.while_ours.update(lease_until=timezone.now() + LEASE))


@transaction.atomic
def hand_in(claim: Claim, outcome: dict[str, Any]) -> None:
    if not (run := lock_running(claim.result.run_id)):
        return
    claim.while_ours.update(fingerprint=claim.fingerprint, **outcome)
    if outcome.get("is_outage") and _is_model_down(claim.result):
        give_up(run, _OUTAGE)
    finish_if_done(run)


def _is_model_down(latest: Result) -> bool:
    """A hung provider takes a minute over each case, which would hold a publish for hours."""
    done = latest.run.results.filter(is_live=False, position__lte=latest.position)
    tried = done.exclude(state__in=Result.UNFINISHED).order_by("-position")
    return sum(tried.values_list("is_outage", flat=True)[:OUTAGE_AFTER]) == OUTAGE_AFTER
