import signal
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import OperationalError

from .command import DeskCommand, check_connection


class BackupFileCommand(DeskCommand):
    """What `backup` and `restore` share. Each undoes its work when it is stopped."""

    undone: str

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def prepare(self, **options: Any) -> None:
        check_connection()  # Neither migrates first.

    def note(self, line: str) -> None:
        self.stderr.write(line, style_func=str)  # Not in the red of an error.

    def run_from_argv(self, argv: list[str]) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        super().run_from_argv(argv)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except CommandError as error:
            if error.returncode != 1:
                raise
            problem = str(error)
        except OSError as error:
            problem = f"{options['file']} cannot be used: {error.strerror or error}."
        except OperationalError as error:
            problem = f"The database said: {str(error).splitlines()[0]}."
        except KeyboardInterrupt:
            problem = "Stopped."
        raise CommandError(f"{problem} {self.undone}")
