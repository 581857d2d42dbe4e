from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from support.backup.archive import Header
from support.backup.restoring import check_backup, restore_backup
from support.ops.file_command import BackupFileCommand


class Command(BackupFileCommand):
    help = "Load a backup into an empty install, on SQLite or PostgreSQL: all of it, or nothing."
    undone = "Nothing was restored."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--check", action="store_true", help="only check that the file is whole and this release reads it"
        )

    def prepare(self, **options: Any) -> None:
        if not options["check"]:
            super().prepare(**options)

    def handle(self, file: Path, check: bool, **options: Any) -> None:
        if check:
            self.say(f"The backup is whole: {_described(check_backup(file))}.")
            return
        restored = restore_backup(file, self.note)
        self.say("\n".join([f"Restored {_described(restored.header)}.", *restored.advice()]))


def _described(header: Header) -> str:
    return f"{header.rows:,} rows, as of {header.made_at:%Y-%m-%d %H:%M} UTC"
