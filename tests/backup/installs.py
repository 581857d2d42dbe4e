"""Empty the tests' own install, restore into it, and read all of it."""

from contextlib import contextmanager
from io import StringIO

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, connections
from django.db.migrations.recorder import MigrationRecorder
from django.db.utils import ConnectionHandler

from support.accounts.sealing import unsealed
from support.backup.schema import known_migrations
from support.environment.install import postgresql, sqlite
from tests.helpers.desk import settle


def empty_the_install():
    """As a new one is, it keeps its roles and permissions."""
    settle()
    kept = {"django_content_type", "auth_permission", "auth_group", "auth_group_permissions"}
    tables = sorted(set(connection.introspection.django_table_names(only_existing=True)) - kept)
    with unsealed():
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables, reset_sequences=True))


@contextmanager
def the_other_database(postgres, folder):
    """This thread's, for a while. Its tables are made from the models, in a tenth of a migration's time."""
    own = connections["default"]
    if own.vendor == "sqlite":
        described = postgresql(postgres.create_database("restored")) | {"OPTIONS": {}}
    else:
        described = sqlite(folder / "other.sqlite3")
    connections["default"] = other = ConnectionHandler({"default": described})["default"]
    try:
        with other.schema_editor() as editor:
            for model in (each for each in apps.get_models() if not each._meta.proxy):
                editor.create_model(model)
        for migration in known_migrations():
            MigrationRecorder(other).record_applied(*migration)
        yield
    finally:
        other.close()
        connections["default"] = own


def command(*arguments):
    call_command(*map(str, arguments), stdout=(said := StringIO()), stderr=StringIO())
    return said.getvalue()


def every_row(*but):
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
        if model._meta.label not in but
    }
