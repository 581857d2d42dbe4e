from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from support.ops.command import prepare_database


class Command(createsuperuser.Command):
    """Django's own, which also works as a new install's first command."""

    def execute(self, *args: Any, **options: Any) -> Any:
        prepare_database()
        return super().execute(*args, **options)
