"""The tables that a set of migrations makes, and the way from one such set to another."""

from collections.abc import Collection
from functools import cache
from typing import Any

from django.apps import apps
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.graph import MigrationGraph
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

Migrations = Collection[tuple[str, str]]
Tables = dict[str, type[Model]]


@cache
def migration_graph() -> MigrationGraph:
    graph: MigrationGraph = MigrationLoader(None).graph
    return graph


def known_migrations() -> set[tuple[str, str]]:
    return set(migration_graph().nodes)


def applied_migrations() -> set[tuple[str, str]]:
    return set(MigrationRecorder(connection).applied_migrations())


def tables_at(migrations: Migrations) -> Tables:
    """All but the sessions, each of whose keys would log its reader in."""
    is_current = set(migrations) == known_migrations()
    registry = apps if is_current else MigrationLoader(None).project_state(list(migrations)).apps
    return {
        model._meta.db_table: model
        for model in registry.get_models(include_auto_created=True)
        if not model._meta.proxy and model._meta.db_table != Session._meta.db_table
    }


def migrate_to(wanted: Migrations) -> None:
    """Within the caller's transaction, backwards as well as forwards."""
    for backwards in (True, False):
        applied = applied_migrations()
        if due := applied.difference(wanted) if backwards else set(wanted) - applied:
            executor = MigrationExecutor(connection, _settle)
            in_order = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
            plan = [(each, backwards) for each, _ in in_order if (each.app_label, each.name) in due]
            executor.migrate([], plan[::-1] if backwards else plan)


def _settle(step: str, *_: Any) -> None:
    """PostgreSQL alters no table that has deferred checks, which a commit would normally have run."""
    if step.endswith("apply_success") and connection.vendor == "postgresql":
        connection.check_constraints()
