from typing import Any

from django.core.management import CommandError, CommandParser

from support.accounts.rotation import rotate_secrets
from support.ops.command import DeskCommand


class Command(DeskCommand):
    help = "Encrypt every stored secret again under SECRET_KEY, so that SECRET_KEY_FALLBACKS can be dropped."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_subparsers(dest="verb", required=True).add_parser("rotate", help=self.help)

    def handle(self, **options: Any) -> None:
        rotated, unreadable = rotate_secrets()
        self.say(f"Secrets encrypted again under SECRET_KEY: {rotated}.")
        if unreadable:
            raise CommandError(
                f"No key opens the secrets of {', '.join(unreadable)}. They are unchanged. Add the key "
                "that stored them to SECRET_KEY_FALLBACKS and run this again, or enter them anew."
            )
        self.say("No stored secret needs an older key now.")
