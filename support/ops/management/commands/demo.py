from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from agents_app.definitions.actions import add_environment_provider
from agents_app.definitions.endpoints import load_endpoints
from agents_app.runtime.values import REHEARSAL
from support.ops import demo_shop, demo_teams, server
from support.ops.command import DeskCommand


class Command(DeskCommand):
    help = "Try Switchboard with a demo shop, on loopback."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=server.port_number, default=server.DEFAULT_PORT)

    def prepare(self, **options: Any) -> None:
        self.listener = server.listen("127.0.0.1", options["port"])
        if not demo_shop.read_logins():
            self.say("Setting up the demo shop…")
            demo_shop.clear()
        super().prepare(**options)

    def handle(self, **options: Any) -> None:
        logins = demo_shop.read_logins() or demo_shop.load()
        demo_teams.add_missing()  # An earlier version may have made this home.
        add_environment_provider()  # Only now, so that the past conversations cost nothing.
        endpoint, url = load_endpoints()[""], server.address_of(self.listener)
        if endpoint is REHEARSAL:
            model = "none, so the rehearsal model answers. Set OPENAI_API_KEY to use a real one."
        else:
            model = f"{endpoint.model or 'the default model'} at {endpoint.base_url or 'OpenAI'}"
        self.say(
            f"\nSwitchboard demo\n\n"
            f"  Chat     {url}/chat/\n"
            f"  Console  {url}/console/\n"
            f"  Admin    {url}/admin/\n\n"
            f"  Log in   admin     {logins['admin']}   (may do everything)\n"
            f"           operator  {logins['operator']}   (the console only)\n\n"
            f"  Model    {model}\n"
            f"  Data     {settings.HOME} (delete it to start afresh)\n\n"
            f"Press Ctrl-C to stop."
        )
        server.serve(self.listener)
