"""Time a canary's page over 100,000 conversations, and the query with which a turn finds its release.

python -m benchmarks.canary
"""

import subprocess
import sys
from contextlib import ExitStack
from functools import partial

from benchmarks.pages import get, median_ms
from benchmarks.stack import install_on
from tests.helpers.provider import FakeProvider


def measure(*, production: bool) -> str:
    with ExitStack() as stack:
        model = FakeProvider()
        stack.callback(model.stop)
        install, _ = install_on(stack, model.url, production=production)
        install.set_up_shop()
        seed = [sys.executable, "-m", "benchmarks.canary_seed"]
        session, lock_ms = subprocess.check_output(seed, env=install.environment, text=True).split()
        install.serve()
        page = partial(get, f"{install.url}/admin/studio/1/canary/", {"Cookie": f"sessionid={session}"})
        return f"{median_ms(page)} | {lock_ms}"


if __name__ == "__main__":
    print("| Median ms | The canary's page | Locking a conversation with its release |")
    for name, production in ("SQLite", False), ("PostgreSQL", True):
        print(f"| {name} | {measure(production=production)} |", flush=True)
