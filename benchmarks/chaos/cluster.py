"""A production install whose processes and stores can be killed."""

import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import psycopg
from redis import Redis

from benchmarks.stack import install_on
from tests.helpers.clients import fetch

from .supervised import Supervised
from .waiting import tries

ROOT = Path(__file__).parents[2]


class Cluster:
    def __init__(self, stack: ExitStack, model_url: str) -> None:
        self.install, (self.postgres, self.redis) = install_on(stack, model_url, production=True)
        self.install.environment |= {"PYTHONPATH": str(ROOT), "LOG_FORMAT": "text", "LOG_LEVEL": "warning"}
        self.workers: list[Supervised] = []
        self._stack = stack
        self._processes: list[Supervised] = []

    def start(self, workers: Sequence[Mapping[str, Any]]) -> None:
        """Each worker is given by its options for `Install.spawn`."""
        self.web = self._supervise("web", "http://", "serve", "--port", str(self.install.port))
        for number, options in enumerate(workers, 1):
            self.workers.append(self._supervise(f"worker-{number}", "is running", "worker", **options))
        self.wait_until_whole()

    def wait_until_whole(self) -> float:
        """Each process is asked after, since one sound worker would hide another that hangs."""
        start = time.monotonic()
        for _ in tries("every process to be connected to PostgreSQL and Redis"):
            if self._all_use_postgres() and self._workers_await_tasks() and self._web_is_healthy():
                break
        return time.monotonic() - start

    def deaths(self) -> list[str]:
        return [death for process in self._processes for death in process.deaths]

    def query(self, sql: str) -> list[tuple]:
        with psycopg.connect(self.install.environment["DATABASE_URL"]) as database:
            return database.execute(sql).fetchall()

    def _supervise(self, name: str, ready: str, *arguments: str, **options: Any) -> Supervised:
        process = Supervised(name, partial(self.install.spawn, *arguments, PGAPPNAME=name, **options), ready)
        self._stack.callback(process.stop_restarting)
        self._processes.append(process)
        return process

    def _all_use_postgres(self) -> bool:
        connected = {name for (name,) in self.query("SELECT application_name FROM pg_stat_activity")}
        return all(process.is_up and process.name in connected for process in self._processes)

    def _workers_await_tasks(self) -> bool:
        with Redis.from_url(self.redis.url) as redis:
            return sum(client["cmd"] == "brpop" for client in redis.client_list()) >= len(self.workers)

    def _web_is_healthy(self) -> bool:
        try:
            return fetch(f"{self.install.url}/healthz")[0] == 200
        except OSError:
            return False
