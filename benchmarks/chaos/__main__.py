"""Run refunds through real processes while they are killed, then compare the ledger with the gateway's books.

python -m benchmarks.chaos [--refunds 1000] [--seed N] [--gateway stripe|shop]
"""

import argparse
import signal
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from .crowd import Crowd
from .injector import Injector
from .logs import unexplained_tracebacks
from .refunds.gateway import GATEWAYS
from .refunds.workload import Refunds
from .report import print_report, show_progress
from .tally import Tally
from .waiting import GaveUp

VISITS_A_STRIKE = 10


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.chaos", description=__doc__.splitlines()[0])
    parser.add_argument("--refunds", type=int, default=1000, help="under 50, some faults never fire")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--gateway", choices=GATEWAYS, default="stripe")
    parser.add_argument(
        "--control", action="store_true", help="blind the workers' look-up: the run must fail"
    )
    parser.add_argument("--log", type=Path, metavar="FILE", help="keep the install's logs")
    return parser.parse_args()


def run_under_fire(workload: Refunds, injector: Injector, tally: Tally) -> None:
    """Strikes go by visits and not by the clock, so that a fast machine gets as many as a slow one."""
    crowd, visits = Crowd(), workload.visits()
    for start in range(0, len(visits), VISITS_A_STRIKE):
        crowd.admit(visits[start : start + VISITS_A_STRIKE])
        injector.strike()
        show_progress(f"{crowd.finished} of {len(visits)} done, {sum(tally.counts.values())} faults")
    crowd.wait()


def run(stack: ExitStack, options: argparse.Namespace) -> bool:
    start, tally = time.monotonic(), Tally()
    show_progress("Setting up")
    workload = Refunds(stack, tally, options.refunds, options.seed, options.gateway)
    cluster = workload.cluster
    if options.log:
        stack.callback(lambda: options.log.write_text(cluster.install.logs()))
    workload.open(is_control=options.control)
    injector = Injector(cluster, tally, options.seed, workload.aimed_strikes())
    run_under_fire(workload, injector, tally)
    cluster.wait_until_whole()
    problems = workload.drain_and_audit() | {
        "processes that died": cluster.deaths(),
        "unexplained tracebacks": unexplained_tracebacks(cluster.install.logs()),
        "faults that never fired": tally.never_fired(),
    }
    seconds = workload.timings() | {
        f"from {store}'s return until all are connected": times
        for store, times in injector.recoveries.items()
    }
    seconds["the whole run"] = [time.monotonic() - start]
    print_report(tally.counts, workload.outcomes(), seconds, problems)
    return not any(problems.values())


def main() -> int | str:
    options = read_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it too stops the servers.
    try:
        with ExitStack() as stack:
            return 0 if run(stack, options) else 1
    except GaveUp as error:
        return f"Failed. {error}"


if __name__ == "__main__":
    sys.exit(main())
