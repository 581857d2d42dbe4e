from typing import Any

from django.core.management import CommandError
from django.db import connection

from support.ops.command import DeskCommand
from support.privacy.scrubbing import scrub


class Command(DeskCommand):
    help = "Rewrite SQLite's file, so that it holds no byte of what was erased. Chats wait meanwhile."

    def handle(self, **options: Any) -> None:
        if connection.vendor != "sqlite":
            raise CommandError("This is for an embedded install. On PostgreSQL, run VACUUM FULL.")
        self.say("Rewriting the database…")
        if not scrub(whatever_its_size=True):
            raise CommandError("The database is busy, perhaps with a backup. Try again in a minute.")
        self.say("Done.")
