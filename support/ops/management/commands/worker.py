from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.utils.module_loading import autodiscover_modules

from support.celery import app
from support.ops.command import ServiceCommand
from support.ops.housekeeping import housekeeping
from support.ops.tuning import calm_the_collector


class Command(ServiceCommand):
    help = "Run turns and payouts for a production install."

    def prepare(self, **options: Any) -> None:
        if settings.EMBEDDED:
            raise CommandError(
                "A worker needs DATABASE_URL and REDIS_URL. Without them, `serve` does its work."
            )
        super().prepare(**options)

    def handle(self, **options: Any) -> None:
        connection.close()
        autodiscover_modules("tasks")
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
        raise SystemExit(worker.exitcode)
