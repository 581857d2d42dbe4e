"""Time `switchboard orders import` and `export` on generated orders.

The environment chooses the database, as it does for the command, so point it at a scratch install:

    SWITCHBOARD_HOME=$(mktemp -d) python benchmarks/orders.py [--orders N] [--format xlsx]
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from openpyxl import Workbook

MANAGE = Path(__file__).parents[1] / "manage.py"
MAXRSS_PER_MIB = 2**20 if sys.platform == "darwin" else 2**10


def generate(count: int) -> Iterator[dict[str, str]]:
    for index in range(count):
        placed_at = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(seconds=307 * index)
        yield {
            "order_id": f"BENCH-{index:07}",
            "customer_id": f"bench-{index // 2}",
            "email": f"buyer{index // 2}@example.com",
            "status": "delivered",
            "total": f"{10 + index % 2000}.{index % 100:02}",
            "currency": ("USD", "CNY")[index % 2],
            "placed_at": placed_at.isoformat(),
            "items": f"{1 + index % 3} x Desk lamp, model {index % 500}",
            "payment_ref": f"pi_{index:024x}",
            "refunded": "0.00",
            "carrier": "UPS",
            "tracking_number": f"1Z{index:016}",
            "eta": (placed_at + timedelta(days=4)).date().isoformat(),
            "delivered_at": (placed_at + timedelta(days=3)).isoformat(),
        }


def rows(count: int) -> Iterator[list[str]]:
    yield list(next(generate(1)))
    yield from (list(order.values()) for order in generate(count))


def write(path: Path, count: int) -> None:
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows(count))
    else:
        workbook = Workbook(write_only=True)
        sheet = workbook.create_sheet()
        for row in rows(count):
            sheet.append(row)
        workbook.save(path)


def measure(label: str, output: Path, *arguments: str | Path) -> None:
    started = time.monotonic()
    with output.open("wb") as file:
        process = subprocess.Popen([sys.executable, MANAGE, "orders", *arguments], stdout=file)
        _, status, usage = os.wait4(process.pid, 0)  # Unlike Popen.wait, it reports this child's memory.
    if status:
        sys.exit(f"The {label} failed.")
    seconds, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    print(f"{label:14}{seconds:6.1f} s ({cpu:.1f} s of CPU){usage.ru_maxrss / MAXRSS_PER_MIB:6.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--orders", type=int, default=100_000)
    parser.add_argument("--format", choices=["csv", "xlsx"], default="csv")
    options = parser.parse_args()
    if not (os.environ.get("SWITCHBOARD_HOME") or os.environ.get("DATABASE_URL")):
        parser.error("Set SWITCHBOARD_HOME or DATABASE_URL to a scratch install: the orders stay in it.")
    subprocess.run([sys.executable, MANAGE, "migrate", "--verbosity=0"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, f"orders.{options.format}"), Path(folder, "output")
        write(source, options.orders)
        measure("first import", output, "import", source)
        measure("second import", output, "import", source)
        measure("export", output, "export")
        with output.open("rb") as exported:
            print(f"{sum(1 for _ in exported) - 1:,} orders exported")


if __name__ == "__main__":
    main()
