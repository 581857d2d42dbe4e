import sys
from argparse import ArgumentTypeError
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from support.core.spreadsheets import CONTENT_TYPES
from support.ops.command import DeskCommand
from support.refunds.export import export_ledger


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError("write the day as in 2026-12-31") from None


class Command(DeskCommand):
    help = "Export the refund ledger."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        export = actions.add_parser("export", help="print the ledger as CSV, or write it to a file")
        export.add_argument("--output", type=Path, metavar="FILE", help="a .csv or .xlsx file to write")
        export.add_argument(
            "--from", dest="first", type=day, metavar="YYYY-MM-DD", help="the first day, in UTC"
        )
        export.add_argument("--to", dest="last", type=day, metavar="YYYY-MM-DD", help="the last day, in UTC")
        export.add_argument(
            "--by-payout", action="store_true", help="go by the day of payout, not of request"
        )

    def handle(self, output: Path | None, first: date | None, last: date | None, **options: Any) -> None:
        if output is None:
            export_ledger(sys.stdout.buffer, "csv", first, last, by_payout=options["by_payout"])
            return
        if (form := output.suffix[1:].lower()) not in CONTENT_TYPES:
            raise CommandError("The name after --output must end in .csv or .xlsx.")
        unfinished = output.with_name(f"{output.name}.part")  # A refusal must not cost an earlier export.
        try:
            with unfinished.open("wb") as file:
                export_ledger(file, form, first, last, by_payout=options["by_payout"])
            unfinished.replace(output)
        except OSError as error:
            raise CommandError(f"{output} cannot be written: {error.strerror}.") from None
        finally:
            unfinished.unlink(missing_ok=True)
