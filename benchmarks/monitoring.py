"""Time a scrape, the status page, counting and trace export on a large production install.

python -m benchmarks.monitoring [--conversations N]

Exits 1 if a page takes 300 ms.
"""

import argparse
import subprocess
import sys
import time
from contextlib import ExitStack

import psycopg

from benchmarks.review import MAX_MS, time_page
from benchmarks.stack import install_on
from tests.helpers.install import Install
from tests.helpers.otlp_receiver import OtlpReceiver
from tests.helpers.services import eventually

BACKLOG = 10_000
PAGES = ("/metrics", "/admin/status/", "/admin/", "/readyz")


def fill(install: Install, conversations: int) -> dict[str, str]:
    install.run("team", "import", "shop", "--publish")
    key = install.run("apikey", "create", "prometheus", "--role=monitor").stdout.strip()
    seed = [sys.executable, "-m", "benchmarks.seed_transcripts", str(conversations)]
    session = subprocess.check_output(seed, env=install.environment, text=True).strip()
    return {"Cookie": f"sessionid={session}", "Authorization": f"Bearer {key}"}


def work_off_a_backlog(install: Install, receiver: OtlpReceiver) -> None:
    """One worker counts and exports it, while it also makes the new conversations' summaries."""
    with psycopg.connect(install.environment["DATABASE_URL"], autocommit=True) as database:
        latest = f"SELECT id FROM turns_turn ORDER BY id DESC LIMIT {BACKLOG}"
        marking = f"UPDATE turns_turn SET stage = 1, key = gen_random_uuid() WHERE id IN ({latest})"
        turns = database.execute(marking).rowcount
        worker = install.start("worker", ready="is running", OTEL_EXPORTER_OTLP_ENDPOINT=receiver.url)
        start = time.perf_counter()
        for done, stages in (("Counted", "1"), ("Exported", "1, 2")):
            left = f"SELECT 1 FROM turns_turn WHERE stage > 0 AND stage IN ({stages}) LIMIT 1"
            eventually(lambda left=left: not database.execute(left).rowcount, 600)
            print(f"{done} {turns:,} turns after {time.perf_counter() - start:.1f} s", flush=True)
    worker.terminate()
    assert len({span.trace_id for span in receiver.spans}) == turns


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=100_000, help="of ten messages each")
    size = parser.parse_args().conversations
    with ExitStack() as stack:
        install, _ = install_on(stack, "", production=True)
        credentials = fill(install, size)
        stack.callback((receiver := OtlpReceiver()).stop)
        work_off_a_backlog(install, receiver)
        install.serve()
        print("| Page | Median ms | Slowest ms |")
        times = {path: time_page(install.url + path, credentials) for path in PAGES}
        for path, (median, slowest, _) in times.items():
            print(f"| {path} | {median} | {slowest} |")
        sys.exit(any(median >= MAX_MS for median, *_ in times.values()))
