import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from agents_app.definitions.models import Team
from support.evals.exporting import FORMS, export_cases
from support.evals.importing import import_cases, plan_import
from support.evals.reading import read_path
from support.ops.command import DeskCommand, team_named


class Command(DeskCommand):
    help = "Import or export a team's cases."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        importing = verbs.add_parser("import", help="add or update every case of a file, or none")
        importing.add_argument("team", metavar="TEAM")
        importing.add_argument("file", type=Path, metavar="FILE", help="a .csv, .xlsx or .yaml file")
        importing.add_argument("--dry-run", action="store_true", help="only print what would change")
        exporting = verbs.add_parser("export", help="write a team's cases to standard output")
        exporting.add_argument("team", metavar="TEAM")
        exporting.add_argument("--format", choices=FORMS, default="yaml")

    def handle(self, **options: Any) -> None:
        team = team_named(options["team"])
        if options["verb"] == "import":
            self._import(team, options["file"], options["dry_run"])
        elif options["format"] == "xlsx" and sys.stdout.isatty():
            raise CommandError("Redirect it to a file: > cases.xlsx")
        else:
            export_cases(team, options["format"], sys.stdout.buffer)

    def _import(self, team: Team, path: Path, dry_run: bool) -> None:
        file = read_path(path)
        plan = plan_import(team, file) if dry_run else import_cases(team, file, by=None)
        for warning in plan.warnings:
            self.stderr.write(f"Warning: {warning}")
        self.say(f"{plan} That was a dry run: nothing was stored." if dry_run else str(plan))
