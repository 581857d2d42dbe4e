"""Time the audit log's page over 1,000,000 entries, and webhooks to a receiver on loopback.

python -m benchmarks.records [ENTRIES]
"""

import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from benchmarks.pages import get, median_ms
from benchmarks.stack import install_on
from tests.helpers.provider import FakeProvider
from tests.helpers.services import eventually

QUERIES = {"List": "", "Filter": "topic=apikey", "Common word": "q=refund", "One order": "q=ORD-00000777"}
CONVERSATIONS, LINES = 200, 10


class Counter(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    arrivals: list[float] = []

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.arrivals.append(time.monotonic())
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def measure(entries: str, *, production: bool) -> list[object]:
    with ExitStack() as stack:
        model, receiver = FakeProvider(), ThreadingHTTPServer(("127.0.0.1", 0), Counter)
        Thread(target=receiver.serve_forever, daemon=True).start()
        stack.callback(model.stop)
        stack.callback(receiver.shutdown)
        install, _ = install_on(stack, model.url, production=production)
        install.set_up_shop()
        sizes = [entries, str(CONVERSATIONS), str(LINES), f"http://127.0.0.1:{receiver.server_port}/"]
        seed = [sys.executable, "-m", "benchmarks.records_seed", *sizes]
        cookie = {
            "Cookie": f"sessionid={subprocess.check_output(seed, env=install.environment, text=True).strip()}"
        }
        (arrivals := Counter.arrivals).clear()
        install.serve()
        if production:
            install.start("worker", ready="is running")
        eventually(lambda: len(arrivals) >= CONVERSATIONS * LINES, 300)
        log = f"{install.url}/admin/accounts/auditentry/"
        pages = [median_ms(partial(get, f"{log}?{query}", cookie)) for query in QUERIES.values()]
        return [*pages, round(len(arrivals) / (arrivals[-1] - arrivals[0]))]


if __name__ == "__main__":
    print(f"| Median ms | {' | '.join(QUERIES)} | Webhooks a second |")
    for name, production in ("SQLite", False), ("PostgreSQL", True):
        figures = measure(sys.argv[1] if sys.argv[1:] else "1000000", production=production)
        print(f"| {name} | {' | '.join(map(str, figures))} |", flush=True)
