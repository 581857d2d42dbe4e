import sys
from argparse import ArgumentTypeError
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from support.core.background import wait_until_idle
from support.core.spreadsheets import CONTENT_TYPES
from support.ops.command import DeskCommand
from support.refunds.actions import set_paused
from support.refunds.export import export_ledger
from support.refunds.models import Difference, Reconciliation
from support.refunds.reconciling import reconcile


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError("write the day as in 2026-12-31") from None


class Command(DeskCommand):
    help = "Export the refund ledger, or resume payouts."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("resume", help="compare the ledger with the gateway, then end a pause or a hold")
        export = actions.add_parser("export", help="print the ledger as CSV, or write it to a file")
        export.add_argument("--output", type=Path, metavar="FILE", help="a .csv or .xlsx file to write")
        export.add_argument(
            "--from", dest="first", type=day, metavar="YYYY-MM-DD", help="the first day, in UTC"
        )
        export.add_argument("--to", dest="last", type=day, metavar="YYYY-MM-DD", help="the last day, in UTC")
        export.add_argument(
            "--by-payout", action="store_true", help="go by the day of payout, not of request"
        )

    def handle(self, **options: Any) -> None:
        if options["action"] == "resume":
            self._resume()
        else:
            self._export(**options)

    def _resume(self) -> None:
        self.say("Comparing the ledger with the gateway…")
        Reconciliation.objects.update_or_create({"due_at": timezone.now()}, pk=1)
        reconcile()
        wait_until_idle(60)  # For the look-ups that it has started.
        if problem := Reconciliation.objects.get().problem:
            raise CommandError(f"The comparison did not finish. {problem}")
        for difference in Difference.objects.filter(is_noted=False).select_related("order"):
            self.say(f"{difference.order or 'No order'}: {difference.text}")
        set_paused(False, by=None)
        self.say("Payouts and automatic refunds are on.")

    def _export(self, output: Path | None, first: date | None, last: date | None, **options: Any) -> None:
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
