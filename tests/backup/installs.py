"""Empty the tests' own install, restore into it, and read all of it."""

from io import StringIO

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection

from support.accounts.sealing import unsealed
from tests.helpers.desk import settle


def empty_the_install():
    """As a new one is, it keeps its roles and permissions."""
    settle()
    kept = {"django_content_type", "auth_permission", "auth_group", "auth_group_permissions"}
    tables = sorted(set(connection.introspection.django_table_names(only_existing=True)) - kept)
    with unsealed():
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables, reset_sequences=True))


def command(*arguments):
    call_command(*map(str, arguments), stdout=(said := StringIO()), stderr=StringIO())
    return said.getvalue()


def every_row(*but):
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
        if model._meta.label not in but
    }
