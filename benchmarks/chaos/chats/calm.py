"""What the soak and the embedded run share: customers and staff at work, with nothing broken on purpose."""

import argparse
import threading
from collections.abc import Callable
from contextlib import ExitStack

from ..crowd import Crowd
from ..logs import complaints
from ..report import print_report
from ..tally import Tally
from .desk import Desk
from .readers import Readers


class CalmRun:
    def __init__(self, stack: ExitStack, options: argparse.Namespace, *, production: bool) -> None:
        self.desk, self.stop = Desk(stack, Tally(), options.seed, production=production), threading.Event()
        self.desk.cluster.keep_logs(options.log)
        self.desk.open()

    def begin(self, customers: list[Callable[[], None]], *, staff: int, page_seconds: float) -> None:
        self._readers = Readers(self.desk, self.stop, page_seconds)
        visits = customers + self._readers.visits(staff)
        self._crowd = Crowd(len(visits))
        self._crowd.admit(visits)

    def finish(self, own_problems: Callable[[], dict[str, list[str]]]) -> bool:
        desk, readers = self.desk, self._readers
        self.stop.set()
        self._crowd.wait()
        problems = desk.drain_and_audit() | own_problems()
        problems["staff pages refused"] = readers.refusals
        problems["warnings and errors logged"] = complaints(desk.cluster.install.logs())
        seconds = desk.timings() | {"for a staff page": readers.seconds}
        print_report({}, desk.outcomes() | readers.counts, seconds, problems)
        return not any(problems.values())
