from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandError, CommandParser

from support.login.factors import reset_factor
from support.login.throttle import unlock
from support.ops.command import DeskCommand


class Command(DeskCommand):
    help = "Let someone back in who is locked out, or has lost their second factor."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("verb", choices=["unlock", "reset-factor"])
        parser.add_argument("name", help="their username")

    def handle(self, *, verb: str, name: str, **options: Any) -> None:
        if (user := User.objects.filter(username=name).first()) is None:
            raise CommandError(f"Nobody has the username “{name}”.")
        if verb == "unlock":
            unlock(user, by=None)
            self.say(f"{name} can try to log in again.")
        elif reset_factor(user, by=None):
            self.say(f"{name} is logged out, and now has no second factor.")
        else:
            self.say(f"{name} has no second factor.")
