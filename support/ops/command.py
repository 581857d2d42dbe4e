"""What Switchboard's commands share: a database that is ready, and refusals without a traceback."""

from typing import Any

import psycopg
from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from agents_app.definitions.actions import add_environment_provider
from agents_app.definitions.models import Team
from agents_app.spec.validation import InvalidTeam
from support.core.errors import Refused
from support.monitoring.services import redis_problem


def check_connection() -> None:
    """Connect once outside the pool, which would retry in silence and hide the cause."""
    if connection.vendor == "postgresql":
        try:
            psycopg.connect(**connection.get_connection_params()).close()
        except psycopg.Error as error:
            raise CommandError(f"The database at DATABASE_URL cannot be reached: {error}") from None


def prepare_database() -> None:
    check_connection()
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if not settings.EMBEDDED:
            raise CommandError("The database is not up to date. Run `switchboard migrate` first.")
        call_command("migrate", verbosity=0)


def team_named(slug: str) -> Team:
    teams = {team.slug: team for team in Team.objects.all()}
    if slug not in teams:
        raise CommandError(f"There is no team “{slug}”. Teams here: {', '.join(teams) or 'none'}.")
    return teams[slug]


class DeskCommand(BaseCommand):
    requires_system_checks: Any = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def prepare(self, **options: Any) -> None:
        prepare_database()

    def say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()  # A server's lines must not sit in a pipe's buffer.

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.prepare(**options)
            return super().execute(*args, **options)
        except InvalidTeam as invalid:
            raise CommandError("\n".join(map(str, invalid.problems))) from None
        except Refused as refusal:
            raise CommandError(refusal) from None


class ServiceCommand(DeskCommand):
    """A command that runs until it is stopped."""

    def prepare(self, **options: Any) -> None:
        super().prepare(**options)
        if problem := redis_problem():
            raise CommandError(problem)
        add_environment_provider()
