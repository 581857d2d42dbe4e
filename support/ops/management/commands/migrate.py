from typing import Any

from django.core.management.commands import migrate

from support.ops.command import check_connection


class Command(migrate.Command):
    """Django's own, which also says plainly when the database cannot be reached."""

    def execute(self, *args: Any, **options: Any) -> Any:
        check_connection()
        return super().execute(*args, **options)
