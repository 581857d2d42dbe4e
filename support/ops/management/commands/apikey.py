from typing import Any

from django.core.management import CommandParser

from support.accounts.actions import create_api_key
from support.accounts.roles import ROLES
from support.ops.command import DeskCommand


class Command(DeskCommand):
    help = "Make a service account and print its key, which is shown only this once."

    def add_arguments(self, parser: CommandParser) -> None:
        create = parser.add_subparsers(dest="verb", required=True).add_parser("create")
        create.add_argument("name")
        create.add_argument("--role", action="append", required=True, choices=ROLES, help="repeat for more")

    def handle(self, **options: Any) -> None:
        self.say(create_api_key(options["name"], options["role"]))
