import os
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import connection
from django.utils.module_loading import autodiscover_modules

from support.celery import app
from support.monitoring.services import redis_problem
from support.monitoring.workers import heartbeat, is_one_alive_here
from support.ops.command import ServiceCommand, check_connection
from support.ops.housekeeping import housekeeping
from support.ops.tuning import calm_the_collector


class Command(ServiceCommand):
    help = "Run turns and payouts for a production install."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--check", action="store_true", help="start none, and exit 1 unless one is working on this host"
        )

    def prepare(self, **options: Any) -> None:
        if settings.EMBEDDED:
            raise CommandError(
                "A worker needs DATABASE_URL and REDIS_URL. Without them, `serve` does its work."
            )
        if not options["check"]:
            super().prepare(**options)

    def handle(self, **options: Any) -> None:
        if options["check"]:
            self._check()
        else:
            self._work()

    def _check(self) -> None:
        check_connection()
        if problem := redis_problem():
            raise CommandError(problem)
        if not is_one_alive_here():
            raise CommandError("No worker on this host has a recent heartbeat.")
        self.say("A worker on this host is running.")

    def _work(self) -> None:
        connection.close()
        autodiscover_modules("tasks")
        os.environ["CELERY_SKIP_CHECKS"] = "1"  # They would load every page and the API, which no task needs.
        worker = app.Worker(
            pool="threads",
            concurrency=settings.CONCURRENT_TASKS,
            quiet=True,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )
        calm_the_collector()
        self.say("The Switchboard worker is running.")
        with housekeeping():
            worker.start()
        heartbeat.stop()
        raise SystemExit(worker.exitcode)
