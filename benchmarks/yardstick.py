"""Start a production install on throwaway servers, and run the yardstick's bench.py on it and on its peers.

python -m benchmarks.yardstick PATH_TO_BENCH_PY product langgraph langgraph-exit agno agno-durable
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from benchmarks.stack import install_on

UV = str(Path(__file__).parents[1] / ".tools" / "bin" / "uv")
ORDERS = "order_id,customer_id,email,status,total,currency,placed_at\n" + "".join(
    f"ORD-{number},bench-{number},,shipped,100,USD,2026-01-01\n" for number in range(1, 1001)
)


def main(bench: str, *arguments: str) -> int:
    with ExitStack() as stack:
        install, (postgres, redis) = install_on(stack, "http://127.0.0.1:18400/v1", production=True)
        key = install.set_up_shop(ORDERS).key
        web, worker = install.serve(), install.start("worker", ready="is running")
        options = [
            f"--database-url={postgres.url('postgres')}",
            f"--product-url={install.url}",
            f"--product-key={key}",
            f"--product-pids={web.pid},{worker.pid}",
            f"--product-store-pids={postgres.process.pid},{redis.process.pid}",
        ]
        status = subprocess.run(
            [UV, "run", "--script", bench, *arguments, *options], env=os.environ | {"UV": UV}
        )
        print(install.logs(), file=sys.stderr)
        return status.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
