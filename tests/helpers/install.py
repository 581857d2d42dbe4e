"""An install made of real processes, started through the real command."""

import os
import subprocess
import sys
from itertools import count
from pathlib import Path

from django.db import connection

from .clients import Api, fetch
from .services import eventually, free_port

ORDERS = """order_id,customer_id,email,status,total,currency,placed_at
ORD-1,cleo,cleo@example.com,delivered,1000,USD,2026-01-05
ORD-2,cleo,cleo@example.com,shipped,1000,USD,2026-01-06
"""
SECRET_KEY = "0123456789abcdef" * 4
PROGRAM = os.environ.get("TEST_PROGRAM") or str(Path(sys.executable).with_name("switchboard"))


class Install:
    def __init__(self, folder, **environment):
        self.folder, self.port, self._processes = folder, free_port(), []
        self._log_numbers = count()  # Several threads may start processes.
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = os.environ | {"SWITCHBOARD_HOME": str(folder / "home")} | environment

    def start_migrated(self):
        """With a copy of the tests' own empty database, where that is SQLite. The tour starts with none."""
        if connection.vendor == "sqlite":
            (self.folder / "home").mkdir()
            (file := self.folder / "home" / "switchboard.sqlite3").touch(0o600)
            connection.cursor().execute("VACUUM INTO %s", [str(file)])

    def run(self, *arguments, check=True, **environment):
        done = subprocess.run(
            [PROGRAM, *arguments],
            env=self.environment | environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=90,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def spawn(self, *arguments, program=(PROGRAM,), **environment):
        log = self.folder / f"{next(self._log_numbers)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [*program, *arguments],
                env=self.environment | environment,
                cwd=self.folder,
                stdout=output,
                stderr=output,
            )
        process.log = log
        self._processes.append(process)
        return process

    def start(self, *arguments, ready, **options):
        process = self.spawn(*arguments, **options)
        eventually(lambda: ready in process.log.read_text() or process.poll() is not None, 90)
        assert process.poll() is None, process.log.read_text()
        return process

    def serve(self, command="serve", *arguments, **options):
        process = self.start(command, *arguments, "--port", str(self.port), ready="://", **options)
        assert fetch(f"{self.url}/healthz")[0] == 200
        return process

    def set_up_shop(self, orders=ORDERS):
        """Return an API client with every role."""
        (self.folder / "orders.csv").write_text(orders)
        self.run("team", "import", "shop", "--publish")
        self.run("orders", "import", "orders.csv")
        key = self.run("apikey", "create", "all", "--role=shop", "--role=operator", "--role=approver").stdout
        return Api(self.url, key.strip())

    def logs(self):
        return "".join(process.log.read_text() for process in self._processes)

    def stop(self):
        for process in self._processes:
            process.kill()
            process.wait()
