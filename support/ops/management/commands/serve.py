from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError, CommandParser
from django.db import connection

from agents_app.definitions.endpoints import model_status
from agents_app.definitions.specs import live_team
from support.environment.variables import LOOPBACK_HOSTS
from support.ops import server
from support.ops.command import ServiceCommand


class Command(ServiceCommand):
    help = "Serve the chat, the console, the admin and the API. An embedded install also runs its turns."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=server.port_number, default=server.DEFAULT_PORT)

    def prepare(self, **options: Any) -> None:
        if options["host"] not in LOOPBACK_HOSTS and not settings.PUBLIC_URL:
            raise CommandError(
                "To serve beyond loopback, set PUBLIC_URL to the address that people will use."
            )
        self.listener = server.listen(options["host"], options["port"])
        super().prepare(**options)

    def handle(self, **options: Any) -> None:
        self.say(f"Switchboard is serving {settings.PUBLIC_URL or server.address_of(self.listener)}")
        if not User.objects.filter(is_superuser=True).exists():
            self.say("There is no administrator yet: run `switchboard createsuperuser`.")
        if live_team() is None:
            self.say("No team is published yet: run `switchboard team import shop --publish`.")
        if model_status() == "missing":
            self.say("No language model is connected, so every chat goes to people: set OPENAI_API_KEY.")
        connection.close()
        server.serve(self.listener)
