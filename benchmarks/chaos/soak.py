"""Hold a production install under a light, steady load, and see whether any process grows.

python -m benchmarks.chaos.soak [--minutes 30]
"""

import argparse
import sys
import time
from contextlib import ExitStack
from functools import partial

from .chats.calm import CalmRun
from .command import exit_status, options_parser
from .gauges import Sample, growths, levels, sample
from .report import print_table, show_progress

CHATS_AT_ONCE = 15
MESSAGES_A_CHAT = 6
PAUSE_SECONDS = 4
SAMPLES = 180


def come_and_go(calm: CalmRun) -> None:
    while not calm.stop.is_set():
        visit(calm)


def visit(calm: CalmRun) -> None:
    """Every other customer ends the chat. The rest just vanish."""
    customer = calm.desk.new_customer()
    customer.talk(
        lambda: len(customer.acknowledged) < MESSAGES_A_CHAT and not calm.stop.is_set(), PAUSE_SECONDS
    )
    if customer.acknowledged and customer.number % 2:
        customer.end()
    customer.chat.drop()


def run(stack: ExitStack, options: argparse.Namespace) -> bool:
    calm = CalmRun(stack, options, production=True)
    cluster = calm.desk.cluster
    calm.begin([partial(come_and_go, calm)] * CHATS_AT_ONCE, staff=1, page_seconds=2)
    samples: dict[str, list[Sample]] = {process.name: [] for process in cluster.processes}
    for number in range(1, SAMPLES + 1):
        time.sleep(options.minutes * 60 / SAMPLES)
        for process in cluster.processes:
            samples[process.name].append(
                sample(process.current.pid, cluster.postgres.port, cluster.redis.port)
            )
        if number % 6 == 0:
            memory = ", ".join(f"{name} {each[-1]['memory, MB']:.1f} MB" for name, each in samples.items())
            show_progress(f"{calm.desk.acknowledged} messages; {memory}")
    for name, its_samples in samples.items():
        rows = {gauge: f"{early:.1f} / {late:.1f}" for gauge, (early, late) in levels(its_samples).items()}
        print_table(f"{name}, after the warm-up / at the end", rows)
    return calm.finish(lambda: {"not flat": growths(samples)})


if __name__ == "__main__":
    parser = options_parser(__spec__.name, __doc__)
    parser.add_argument("--minutes", type=float, default=30, help="the first third is the warm-up")
    sys.exit(exit_status(run, parser.parse_args()))
