from dataclasses import dataclass

from django.db.models import Count, Q

from .models import Result, Run


@dataclass(frozen=True)
class Progress:
    total: int
    """Each case counts twice if the live release plays it too."""
    done: int
    started: int
    passed: int
    """This and the rest leave the live release out."""
    failed: int
    errors: int


def progress_of(run: Run) -> Progress:
    def count(state: str) -> Count:
        return Count("pk", filter=Q(state=state, is_live=False))

    return Progress(
        **run.results.aggregate(
            total=Count("pk"),
            done=Count("pk", filter=~Q(state__in=Result.UNFINISHED)),
            started=Count("pk", filter=~Q(state=Result.State.WAITING)),
            passed=count(Result.State.PASSED),
            failed=count(Result.State.FAILED),
            errors=count(Result.State.ERROR),
        )
    )
