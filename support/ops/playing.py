"""Play a run's cases in a command's own process."""

import sys

from django.core.management import CommandError

from agents_app.definitions.actions import add_environment_provider
from support.evals.models import Run
from support.evals.progress import Progress
from support.evals.report import Report


def play_here(run: Run) -> Report:
    from support.evals.working import run_to_end  # Loads the engine, which --help does not need.

    add_environment_provider()
    try:
        return run_to_end(run, _show if sys.stderr.isatty() else None)
    except KeyboardInterrupt:
        raise CommandError("The run was cancelled.", returncode=130) from None


def _show(progress: Progress) -> None:
    ending = "\n" if progress.done == progress.total else ""
    print(f"\r{progress.done} of {progress.total} played", end=ending, file=sys.stderr, flush=True)
