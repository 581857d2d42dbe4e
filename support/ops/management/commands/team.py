from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import transaction

from agents_app.definitions.actions import import_team, publish_team
from agents_app.definitions.models import Team
from agents_app.definitions.specs import draft_spec
from agents_app.spec.yaml_form import dump_team, read_team
from support.ops.command import DeskCommand


class Command(DeskCommand):
    help = "Import or export a team as YAML."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        importing = verbs.add_parser("import", help="replace or create a team's draft")
        importing.add_argument("file", help="a YAML file, or a bundled team such as shop")
        importing.add_argument("--publish", action="store_true", help="also make it live")
        verbs.add_parser("export", help="print a team's draft").add_argument("slug")

    def handle(self, **options: Any) -> None:
        if options["verb"] == "import":
            self._import(options["file"], options["publish"])
        else:
            self._export(options["slug"])

    def _import(self, name: str, publish: bool) -> None:
        try:
            spec = read_team(name)
        except OSError as error:
            raise CommandError(f"{name} cannot be read: {error.strerror}.") from None
        with transaction.atomic():
            team = import_team(spec)
            release = publish_team(team, by=None) if publish else None
        state = f"{release} is live." if release else "It is a draft until you publish it."
        self.say(f"Imported the team “{team.slug}”. {state}")

    def _export(self, slug: str) -> None:
        team = Team.objects.filter(slug=slug).first()
        if team is None:
            known = ", ".join(Team.objects.values_list("slug", flat=True)) or "none"
            raise CommandError(f"There is no team “{slug}”. Teams here: {known}.")
        self.stdout.write(dump_team(draft_spec(team)))
