"""Keep an embedded install busy with chats and with staff, and look for "database is locked".

python -m benchmarks.chaos.embedded [--conversations 50] [--seconds 120]
"""

import argparse
import sys
import time
from contextlib import ExitStack
from functools import partial

from .chats.calm import CalmRun
from .command import exit_status, options_parser
from .report import show_progress

PAUSE_SECONDS = 0.25
STAFF = 4


def run(stack: ExitStack, options: argparse.Namespace) -> bool:
    calm = CalmRun(stack, options, production=False)
    desk, customers = calm.desk, [calm.desk.new_customer() for _ in range(options.conversations)]
    talks = [partial(each.talk, lambda: not calm.stop.is_set(), PAUSE_SECONDS) for each in customers]
    calm.begin(talks, staff=STAFF, page_seconds=0.5)
    for _ in range(10):
        time.sleep(options.seconds / 10)
        show_progress(f"{desk.acknowledged} messages")

    def locks() -> dict[str, list[str]]:
        lines = desk.cluster.install.logs().splitlines()
        return {"database is locked": [line for line in lines if "is locked" in line]}

    return calm.finish(locks)


if __name__ == "__main__":
    parser = options_parser(__spec__.name, __doc__)
    parser.add_argument("--conversations", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=120)
    sys.exit(exit_status(run, parser.parse_args()))
