import io
import os
import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from support.core.table import quote
from support.ops.command import DeskCommand
from support.orders.actions import import_orders
from support.orders.columns import OPTIONAL, REQUIRED
from support.orders.export import export_orders


class Command(DeskCommand):
    help = "Import orders from CSV or xlsx, or export them as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        importing = actions.add_parser(
            "import",
            help="add or update every order in a file, or none",
            description=f"Columns: {', '.join(REQUIRED)}. Optional: {', '.join(OPTIONAL)}.",
        )
        importing.add_argument("file", type=Path, metavar="FILE", help="UTF-8 CSV or xlsx")
        actions.add_parser("export", help="print every order as CSV")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "import":
            self._import(options["file"])
        else:
            self._export()

    def _import(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                result = import_orders(file, path.name, self._note)
        except OSError as error:
            raise CommandError(f"{path} cannot be read: {error.strerror}.") from None
        if result.ignored_columns:
            self._note(f"Ignored unknown columns: {', '.join(map(quote, result.ignored_columns))}.")
        self.stdout.write(f"Orders: {result.created:,} created, {result.updated:,} updated.")

    def _note(self, line: str) -> None:
        self.stderr.write(line, style_func=str)  # Not in the red of an error.

    def _export(self) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")  # Whatever the locale and the platform.
        try:
            export_orders(self.stdout)
            self.stdout.flush()
        except BrokenPipeError:  # As under `| head`. Python flushes again at exit, so give it somewhere to.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
