from typing import Any

from django.core.management import CommandError, CommandParser

from support.accounts.actions import (
    PREFIX_LENGTH,
    add_api_key,
    create_api_key,
    revoke_api_key,
    service_accounts,
)
from support.accounts.models import ApiKey
from support.accounts.roles import ROLES
from support.ops.command import DeskCommand


class Command(DeskCommand):
    help = "Make, list and revoke API keys. A key is shown only once."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        create = verbs.add_parser("create", help="make a service account, and print its key")
        create.add_argument("name")
        create.add_argument("--role", action="append", required=True, choices=ROLES, help="repeat for more")
        verbs.add_parser("add", help="print another key for a service account").add_argument("name")
        verbs.add_parser("list", help="list the keys, and when each was last used")
        revoke = verbs.add_parser("revoke", help="revoke a key")
        revoke.add_argument("prefix", help=f"its first {PREFIX_LENGTH} characters, as `apikey list` has them")

    def handle(self, **options: Any) -> None:
        match options["verb"]:
            case "create":
                self._create(options["name"], options["role"])
            case "add":
                self._add(options["name"])
            case "list":
                self._list()
            case "revoke":
                self._revoke(options["prefix"])

    def _create(self, name: str, roles: list[str]) -> None:
        if service_accounts().filter(username=name).exists():
            raise CommandError(f"“{name}” already exists. `apikey add {name}` gives it another key.")
        self.say(create_api_key(name, roles))

    def _add(self, name: str) -> None:
        accounts = {account.username: account for account in service_accounts()}
        if name not in accounts:
            known = ", ".join(sorted(accounts)) or "none"
            raise CommandError(f"There is no service account “{name}”. Service accounts here: {known}.")
        self.say(add_api_key(accounts[name]))

    def _list(self) -> None:
        keys = ApiKey.objects.select_related("account").prefetch_related("account__groups")
        for key in keys.order_by("account__username", "pk"):
            roles = ",".join(sorted(group.name for group in key.account.groups.all()))
            used = f"last used {key.last_used_at:%Y-%m-%d %H:%M} UTC" if key.last_used_at else "never used"
            self.say(f"{key.prefix}\t{key.account}\t{roles}\tmade {key.created_at:%Y-%m-%d}\t{used}")

    def _revoke(self, prefix: str) -> None:
        keys = list(ApiKey.objects.filter(prefix=prefix[:PREFIX_LENGTH]))
        if not keys:
            raise CommandError("No key starts so. `switchboard apikey list` shows how each starts.")
        if len(keys) > 1:
            raise CommandError("Several keys start so. Revoke the right one under API keys in the admin.")
        revoke_api_key(keys[0])
        self.say(f"Revoked {keys[0]}, a key of “{keys[0].account}”.")
