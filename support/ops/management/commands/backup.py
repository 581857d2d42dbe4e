from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.template.defaultfilters import filesizeformat

from support.backup.making import make_backup
from support.ops.file_command import BackupFileCommand

INCOMPLETE = 3


class Command(BackupFileCommand):
    help = "Write the whole install, attachments included, to one file. The desk can run meanwhile."
    undone = "No backup was made."

    def handle(self, file: Path, **options: Any) -> None:
        made = make_backup(file, self.note)
        files = f" and {made.files:,} attachments from the bucket" if made.files else ""
        size = filesizeformat(file.stat().st_size).replace("\xa0", " ")
        self.say(f"Backed up {made.rows:,} rows{files} to {file} ({size}).")
        key = key_file if (key_file := settings.HOME / "secret_key").exists() else "SECRET_KEY"
        self.say(f"Its secrets open only with {key}. Keep a copy of that apart.")
        if made.missing:
            raise CommandError(
                f"The backup lacks attachments that cannot be found: {len(made.missing):,}, such as "
                f"{made.missing[0]}. If they are in a bucket, give this command the ATTACHMENTS_ variables.",
                returncode=INCOMPLETE,
            )
