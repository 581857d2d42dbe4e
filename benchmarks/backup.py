"""Time a backup and a restore on each database, from PostgreSQL to SQLite and back.

python -m benchmarks.backup [CONVERSATIONS]     of ten messages each; 100,000 by default
"""

import gzip
import json
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks.review import fill
from benchmarks.stack import install_on
from tests.helpers.install import PROGRAM
from tests.helpers.services import Postgres


def timed(label: str, environment: dict[str, str], *arguments: str | Path) -> None:
    started = time.monotonic()
    process = subprocess.Popen([PROGRAM, *arguments], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{label} failed."
    seconds, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    print(f"{label:26}{seconds:5.1f} s ({cpu:.1f} s of CPU), {usage.ru_maxrss / 1024:.0f} MiB", flush=True)


def rows_in(backup: Path) -> Counter[str]:
    rows, table = Counter[str](), ""
    with gzip.open(backup) as lines:
        for record in map(json.loads, lines):
            if isinstance(record, list):
                rows[table] += len(record)
            else:
                table = record.get("table", "")
    return rows


def main(conversations: int = 100_000) -> None:
    with ExitStack() as stack:
        install, (postgres, _) = install_on(stack, "http://127.0.0.1:9/v1", production=True)
        assert isinstance(postgres, Postgres)
        fill(install, conversations)
        embedded = install.environment | {"DATABASE_URL": "", "REDIS_URL": ""}
        new = install.environment | {"DATABASE_URL": postgres.create_database("restored")}
        first, second = install.folder / "first.backup", install.folder / "second.backup"
        timed("Backup of PostgreSQL", install.environment, "backup", first)
        timed("Restore into SQLite", embedded, "restore", first)
        timed("Backup of SQLite", embedded, "backup", second)
        timed("Restore into PostgreSQL", new, "restore", second)
        rows = rows_in(first)
        assert not rows - rows_in(second), "Rows were lost."
        size = first.stat().st_size / 1e6
        print(f"{rows.total():,} rows, {rows['conversations_event']:,} of them events, in {size:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
