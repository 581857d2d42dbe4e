"""What the command of every run has in common."""

import argparse
import signal
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from .waiting import GaveUp

Run = Callable[[ExitStack, argparse.Namespace], bool]


def options_parser(module: str, about: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"python -m {module}", description=about.splitlines()[0])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--log", type=Path, metavar="FILE", help="keep the install's logs")
    return parser


def exit_status(run: Run, options: argparse.Namespace) -> int | str:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it too stops the servers.
    try:
        with ExitStack() as stack:
            return 0 if run(stack, options) else 1
    except GaveUp as error:
        return f"Failed. {error}"
