from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import connection

from support.conversations.models import Customer
from support.ops.command import DeskCommand
from support.photos.sweeping import delete_discarded_files
from support.privacy.erasing import erase_customer
from support.privacy.exporting import export_customer
from support.privacy.holdings import Holdings
from support.privacy.scrubbing import is_too_large_to_rewrite, scrub


class Command(DeskCommand):
    help = "Export or erase all that is held on one customer."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        export = actions.add_parser("export", help="write a ZIP of their conversations, photos and orders")
        export.add_argument("--output", type=Path, metavar="FILE", required=True)
        erase = actions.add_parser("erase", help="erase them for good; the ledger keeps its amounts")
        erase.add_argument("--yes", action="store_true", help="do it, and not only say what would go")
        for action in (export, erase):
            action.add_argument("id", metavar="ID", help="the shop's ID for them")
            action.add_argument("--guest", action="store_true", help="ID is the 12 of “Visitor 12”")

    def handle(self, action: str, id: str, guest: bool, **options: Any) -> None:
        number = int(id) if id.isdecimal() and len(id) < 19 else 0
        found = (
            Customer.objects.filter(pk=number, external_id=None)
            if guest
            else Customer.objects.filter(external_id=id)
        )
        if (customer := found.first()) is None:
            raise CommandError(f"There is no {'guest' if guest else 'customer with the ID'} “{id}”.")
        if action == "export":
            self._export(customer, options["output"])
        elif options["yes"]:
            self._erase(customer)
        else:
            counts = _listed(Holdings.of(customer).counts())
            raise CommandError(f"Nothing was erased. To erase {customer} for good ({counts}), add --yes.")

    def _export(self, customer: Customer, output: Path) -> None:
        unfinished = output.with_name(f"{output.name}.part")
        try:
            with unfinished.open("wb") as file:
                export_customer(customer, file, by=None)
            unfinished.replace(output)
        except OSError as error:
            raise CommandError(f"{output} cannot be written: {error.strerror}.") from None
        finally:
            unfinished.unlink(missing_ok=True)
        self.say(f"Wrote {output}. It has staff's private notes too, so read it before you send it.")

    def _erase(self, customer: Customer) -> None:
        self.say(f"Erased. They had {_listed(erase_customer(customer, by=None))}.")
        delete_discarded_files()
        if connection.vendor == "sqlite" and (not scrub() or is_too_large_to_rewrite()):
            self.say(
                "To be sure that no byte of it is left in the database's files, run `switchboard compact`."
            )


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in counts.items())
