from difflib import unified_diff
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import transaction

from agents_app.definitions.actions import import_team, preview_import, publish_team
from agents_app.definitions.models import Team
from agents_app.definitions.specs import check_team, draft_spec
from agents_app.spec.advice import warnings
from agents_app.spec.diff import TEAM_PART, Change
from agents_app.spec.yaml_form import dump_team, read_team
from support.ops.command import DeskCommand


class Command(DeskCommand):
    help = "Import or export a team as YAML."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        importing = verbs.add_parser("import", help="replace or create a team's draft")
        importing.add_argument("file", help="a YAML file, or a bundled team such as shop")
        importing.add_argument("--publish", action="store_true", help="also make it live")
        importing.add_argument("--dry-run", action="store_true", help="only print what would change")
        verbs.add_parser("export", help="print a team's draft").add_argument("slug")

    def handle(self, **options: Any) -> None:
        if options["verb"] == "import":
            self._import(options["file"], options["publish"], options["dry_run"])
        else:
            self._export(options["slug"])

    def _import(self, name: str, publish: bool, dry_run: bool) -> None:
        try:
            spec = read_team(name, check_team)
        except OSError as error:
            raise CommandError(f"{name} cannot be read: {error.strerror}.") from None
        for warning in warnings(spec):
            self.stderr.write(f"Warning: {warning}")
        if dry_run:
            self._print_changes(preview_import(spec).changes)
            return
        with transaction.atomic():
            team = import_team(spec)
            release = publish_team(team, by=None) if publish else None
        state = f"{release} is live." if release else "It is a draft until you publish it."
        self.say(f"Imported the team “{team.slug}”. {state}")

    def _print_changes(self, changes: list[Change]) -> None:
        for change in changes:
            self.say(f"{'team' if change.part == TEAM_PART else f'agent {change.part}'} > {change.place}")
            lines = unified_diff(change.before.splitlines(), change.after.splitlines(), lineterm="", n=1)
            self.say("\n".join(f"  {line}" for line in list(lines)[2:] if not line.startswith("@@")))
        self.say("Nothing was imported." if changes else "The draft is the same as this file.")

    def _export(self, slug: str) -> None:
        team = Team.objects.filter(slug=slug).first()
        if team is None:
            known = ", ".join(Team.objects.values_list("slug", flat=True)) or "none"
            raise CommandError(f"There is no team “{slug}”. Teams here: {known}.")
        self.stdout.write(dump_team(draft_spec(team)))
