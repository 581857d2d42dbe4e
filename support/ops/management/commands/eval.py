import json
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from agents_app.definitions.actions import add_environment_provider
from agents_app.definitions.models import Team
from agents_app.definitions.specs import check_team, draft_spec, live_spec
from agents_app.spec.team import TeamSpec
from support.evals.models import Case
from support.evals.printing import report_as_data, report_as_text
from support.evals.reading import read_path
from support.evals.runs import start_run
from support.ops.command import DeskCommand, team_named
from support.ops.playing import play_here


class Command(DeskCommand):
    help = "Run a team's cases on its draft. Exits 1 below its thresholds, or if a case could not run."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("team", metavar="TEAM", help="its slug")
        parser.add_argument("--json", action="store_true", help="print the report as JSON")
        parser.add_argument(
            "--cases", type=Path, metavar="FILE", help="run this file's cases, not the stored ones"
        )
        parser.add_argument(
            "--rehearsal", action="store_true", help="use the rehearsal model, not a provider"
        )
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--live", action="store_true", help="run the live release, not the draft")
        which.add_argument("--no-compare", action="store_true", help="do not also run the live release")

    def handle(self, **options: Any) -> None:
        add_environment_provider()
        team = team_named(options["team"])
        spec = self._spec(team, options["live"])
        cases = self._cases(team, options["cases"]) if options["cases"] else None
        run = start_run(
            team,
            spec,
            by=None,
            cases=cases,
            in_background=False,
            compare=not options["no_compare"],
            rehearse=options["rehearsal"],
        )
        report = play_here(run)
        as_json = options["json"]
        self.say(
            json.dumps(report_as_data(report), ensure_ascii=False, indent=2)
            if as_json
            else report_as_text(report)
        )
        if report.misses:
            raise SystemExit(1)

    def _spec(self, team: Team, is_live: bool) -> TeamSpec:
        if (spec := live_spec(team) if is_live else draft_spec(team)) is None:
            raise CommandError(f"The team “{team.slug}” has not been published.")
        check_team(spec)
        return spec

    def _cases(self, team: Team, path: Path) -> list[Case]:
        file = read_path(path)
        if file.ignored:
            self.stderr.write(f"Warning: These columns are not read: {', '.join(file.ignored)}.")
        active = [entry for entry in file.entries if entry.is_active]
        if idle := next((entry for entry in active if not entry.script.expects_something), None):
            raise CommandError(f"{idle.place}: The case expects nothing, so it would prove nothing.")
        return [Case(team=team).write(entry.script) for entry in active]
