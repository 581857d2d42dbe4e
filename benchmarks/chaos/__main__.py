"""Run refunds through real processes while they are killed, then compare the ledger with the gateway's books.

python -m benchmarks.chaos [--refunds 1000] [--seed N] [--gateway stripe|shop]
"""

import argparse
import sys
from contextlib import ExitStack

from .command import exit_status, options_parser
from .crowd import Crowd
from .injector import Injector
from .refunds.gateway import GATEWAYS
from .refunds.workload import Refunds
from .report import print_report, show_progress
from .tally import Tally

VISITS_A_STRIKE = 10


def read_options() -> argparse.Namespace:
    parser = options_parser(__package__, __doc__)
    parser.add_argument("--refunds", type=int, default=1000, help="under 50, some faults never fire")
    parser.add_argument("--gateway", choices=GATEWAYS, default="stripe")
    parser.add_argument(
        "--control", action="store_true", help="blind the workers' look-up: the run must fail"
    )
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
    tally = Tally()
    show_progress("Setting up")
    workload = Refunds(stack, tally, options.refunds, options.seed, options.gateway)
    cluster = workload.cluster
    cluster.keep_logs(options.log)
    workload.open(is_control=options.control)
    injector = Injector(cluster, tally, options.seed, workload.aimed_strikes())
    run_under_fire(workload, injector, tally)
    cluster.wait_until_whole()
    problems = workload.drain_and_audit() | cluster.problems() | tally.problems()
    print_report(tally.counts, workload.outcomes(), workload.timings() | injector.timings(), problems)
    return not any(problems.values())


if __name__ == "__main__":
    sys.exit(exit_status(run, read_options()))
