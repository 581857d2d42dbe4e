import io
import os
import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from support.core.table import quote
from support.ops.command import DeskCommand
from support.ops.tuning import calm_the_collector
from support.orders.actions import import_orders, preview_orders
from support.orders.columns import OPTIONAL, REQUIRED
from support.orders.export import export_orders
from support.orders.models import OrderImport
from support.orders.summary import Summary


class Command(DeskCommand):
    help = "Import orders from CSV or xlsx, or export them as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        importing = actions.add_parser(
            "import",
            help="add or update every order in a file, or none",
            description=(
                f"Takes Shopify's export, or the columns {', '.join(REQUIRED)}. "
                f"Optional: {', '.join(OPTIONAL)}."
            ),
        )
        importing.add_argument("file", type=Path, metavar="FILE", help="UTF-8 CSV or xlsx")
        importing.add_argument(
            "--dry-run", action="store_true", help="say what would change, and store nothing"
        )
        actions.add_parser("export", help="print every order as CSV")

    def run_from_argv(self, argv: list[str]) -> None:
        calm_the_collector()
        super().run_from_argv(argv)

    def handle(self, *args: Any, **options: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")  # Whatever the locale and the platform.
        if options["action"] == "import":
            self._import(options["file"], dry_run=options["dry_run"])
        else:
            self._export()

    def _import(self, path: Path, *, dry_run: bool) -> None:
        try:
            with path.open("rb") as file:
                if dry_run:
                    summary = preview_orders(file, path.name, self._note)
                else:
                    summary = import_orders(file, OrderImport(name=path.name), self._note)
        except OSError as error:
            raise CommandError(f"{path} cannot be read: {error.strerror}.") from None
        if summary.ignored_columns:
            self._note(f"Ignored unknown columns: {', '.join(map(quote, summary.ignored_columns))}.")
        if dry_run:
            self._preview(summary)
        else:
            self.stdout.write(f"Orders: {summary.counts}.")
        for warning in summary.warnings:
            self.stdout.write(warning)

    def _preview(self, summary: Summary) -> None:
        self.stdout.write(f"The file is in the {summary.layout} layout. Nothing was stored.")
        self.stdout.write(f"Orders, if it is imported: {summary.counts}.")
        for code, orders, total, refunded in summary.shown_totals:
            self.stdout.write(f"In {code}: {orders} for {total}, of which the shop has refunded {refunded}.")
        for row in [summary.EXAMPLE_HEADINGS, *summary.examples] if summary.examples else []:
            self.stdout.write(" | ".join(row).replace("\n", "; "))

    def _note(self, line: str) -> None:
        self.stderr.write(line, style_func=str)  # Not in the red of an error.

    def _export(self) -> None:
        try:
            export_orders(self.stdout)
            self.stdout.flush()
        except BrokenPipeError:  # As under `| head`. Python flushes again at exit, so give it somewhere to.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
