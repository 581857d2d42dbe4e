"""An install whose processes and stores can be killed."""

import sqlite3
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

import psycopg
from redis import Redis

from benchmarks.stack import install_on
from tests.helpers.clients import fetch
from tests.helpers.services import free_port

from .logs import unexplained_tracebacks
from .supervised import Supervised
from .waiting import tries

ROOT = Path(__file__).parents[2]

Options = Mapping[str, Any]
"""One process's, for `Install.spawn`."""


class Cluster:
    def __init__(self, stack: ExitStack, model_url: str, *, production: bool = True) -> None:
        self.install, stores = install_on(stack, model_url, production=production)
        self.postgres, self.redis = stores or (None, None)
        self.install.environment |= {"PYTHONPATH": str(ROOT), "LOG_FORMAT": "text", "LOG_LEVEL": "warning"}
        self.webs: list[Supervised] = []
        self.workers: list[Supervised] = []
        self.urls: list[str] = []
        """Of the web processes."""
        self._stack = stack

    @property
    def processes(self) -> list[Supervised]:
        return self.webs + self.workers

    def start(self, workers: Sequence[Options], webs: Sequence[Options] = ({},)) -> None:
        for number, options in enumerate(webs, 1):
            port = free_port() if self.webs else self.install.port
            self.urls.append(f"http://127.0.0.1:{port}")
            self.webs.append(
                self._supervise(f"web-{number}", "http://", "serve", f"--port={port}", **options)
            )
        for number, options in enumerate(workers, 1):
            self.workers.append(self._supervise(f"worker-{number}", "is running", "worker", **options))
        self.wait_until_whole()

    def wait_until_whole(self) -> float:
        """Each process is asked after, since one sound worker would hide another that hangs."""
        start = time.monotonic()
        for _ in tries("every process to be connected to its stores"):
            is_connected = not self.postgres or (self._all_use_postgres() and self._workers_await_tasks())
            if is_connected and all(map(_is_healthy, self.urls)):
                break
        return time.monotonic() - start

    def keep_logs(self, file: Path | None) -> None:
        if file:
            self._stack.callback(lambda: file.write_text(self.install.logs()))

    def problems(self) -> dict[str, list[str]]:
        return {
            "processes that died": [death for process in self.processes for death in process.deaths],
            "unexplained tracebacks": unexplained_tracebacks(self.install.logs()),
        }

    def query(self, sql: str) -> list[tuple]:
        if self.postgres:
            database = psycopg.connect(self.install.environment["DATABASE_URL"], autocommit=True)
        else:
            file = Path(self.install.environment["SWITCHBOARD_HOME"], "switchboard.sqlite3")
            database = sqlite3.connect(file, isolation_level=None)
        with closing(database):
            return database.execute(sql).fetchall()

    def _supervise(self, name: str, ready: str, *arguments: str, **options: Any) -> Supervised:
        process = Supervised(name, partial(self.install.spawn, *arguments, PGAPPNAME=name, **options), ready)
        self._stack.callback(process.stop_restarting)
        return process

    def _all_use_postgres(self) -> bool:
        connected = {name for (name,) in self.query("SELECT application_name FROM pg_stat_activity")}
        return all(process.is_up and process.name in connected for process in self.processes)

    def _workers_await_tasks(self) -> bool:
        with Redis.from_url(self.redis.url) as redis:
            return sum(client["cmd"] == "brpop" for client in redis.client_list()) >= len(self.workers)


def _is_healthy(url: str) -> bool:
    try:
        return fetch(f"{url}/healthz")[0] == 200
    except OSError:
        return False
