"""Chat through real processes while they are killed, then audit every message.

python -m benchmarks.chaos.chats [--messages 10000] [--conversations 200] [--seed N] [--short]
"""

import argparse
import sys
import threading
from contextlib import ExitStack
from functools import partial

from ..command import exit_status, options_parser
from ..crowd import Crowd
from ..injector import REDIS_KILLED, Injector
from ..report import print_report, show_progress
from ..tally import Tally
from .ambush import Ambush
from .customer import Mishap
from .desk import Desk
from .streaming import Streaming

BURSTS_A_SECOND = 30
"""What the customers would send between them, if every answer came at once."""
SHORT = {"messages": 300, "conversations": 30}


def read_options() -> argparse.Namespace:
    parser = options_parser(__package__, __doc__)
    parser.add_argument(
        "--messages", type=int, default=10_000, help="at least; every kind of strike comes too"
    )
    parser.add_argument("--conversations", type=int, default=200)
    parser.add_argument("--short", action="store_true", help="a small run, with each kind of strike once")
    parser.add_argument("--control", action="store_true", help="take out safeguards: the run must fail")
    parser.add_argument("--outage", type=float, metavar="SECONDS", help="keep each store down for this long")
    if parser.parse_args().short:
        parser.set_defaults(**SHORT)
    return parser.parse_args()


def run(stack: ExitStack, options: argparse.Namespace) -> bool:
    tally, stop = Tally(), threading.Event()
    desk = Desk(stack, tally, options.seed)
    desk.cluster.keep_logs(options.log)
    desk.open({"program": (sys.executable, "-m", f"{__package__}.careless")} if options.control else {})
    ambush, streaming = Ambush(desk), Streaming(desk)
    aimed = {"worker killed in a reply": ambush.kill, "worker given SIGTERM in a reply": ambush.terminate}
    injector = Injector(desk.cluster, tally, options.seed, aimed)
    if options.outage:
        injector.outage_seconds = (options.outage, options.outage)
    desk.begin_failing()
    tally.expect(*(mishap.value for mishap in Mishap))

    customers = [desk.new_customer(tally) for _ in range(options.conversations)]
    crowd, pause = Crowd(len(customers)), len(customers) / BURSTS_A_SECOND
    crowd.admit(partial(customer.talk, lambda: not stop.is_set(), pause) for customer in customers)
    while not crowd.finished and (desk.acknowledged < options.messages or not injector.has_dealt_every_kind):
        if (kind := injector.strike()) == REDIS_KILLED:
            streaming.wait_until_back()
        show_progress(f"{desk.acknowledged} messages; {kind}")
    stop.set()
    crowd.wait()
    desk.cluster.wait_until_whole()

    problems = desk.drain_and_audit() | ambush.problems() | tally.problems()
    problems["no streaming after Redis returned"] = streaming.silences
    seconds = desk.timings() | ambush.timings() | injector.timings()
    seconds["from then until replies stream again, after Redis"] = streaming.seconds
    print_report(tally.counts, desk.outcomes() | ambush.outcomes(), seconds, problems)
    return not any(problems.values())


if __name__ == "__main__":
    sys.exit(exit_status(run, read_options()))
