from difflib import unified_diff
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import transaction

from agents_app.definitions.actions import import_team, preview_import, version_of
from agents_app.definitions.models import Release, Team
from agents_app.definitions.specs import check_team, draft_spec
from agents_app.spec.advice import warnings
from agents_app.spec.diff import TEAM_PART, Change
from agents_app.spec.validation import InvalidTeam
from agents_app.spec.yaml_form import dump_team, read_team
from support.core.errors import Refused
from support.evals.bundled import load_bundled_cases
from support.evals.printing import report_as_text
from support.evals.report import Report
from support.ops.command import DeskCommand
from support.ops.playing import play_here
from support.studio import gate
from support.studio.models import Publication


class Command(DeskCommand):
    help = "Import or export a team as YAML."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        importing = verbs.add_parser("import", help="replace or create a team's draft")
        importing.add_argument("file", help="a YAML file, or a bundled team such as shop")
        importing.add_argument("--publish", action="store_true", help="also make it live, if its cases allow")
        importing.add_argument("--override", metavar="REASON", help="publish even if they refuse it")
        importing.add_argument("--dry-run", action="store_true", help="only print what would change")
        verbs.add_parser("export", help="print a team's draft").add_argument("slug")

    def handle(self, **options: Any) -> None:
        if options["verb"] == "import":
            self._import(options["file"], options["publish"], options["override"], options["dry_run"])
        else:
            self._export(options["slug"])

    def _import(self, name: str, publish: bool, reason: str | None, dry_run: bool) -> None:
        if reason is not None:
            if not publish:
                raise CommandError("--override goes with --publish.")
            gate.checked_reason(reason)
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
            cases = 0 if Path(name).is_file() else load_bundled_cases(team, name)
            team.refresh_from_db()
            imported = version_of(team)  # So that an edit made just now does not go live with the file.
        done = f"Imported the team “{team.slug}”{f' and {cases} cases' if cases else ''}."
        try:
            release = self._publish(team, imported, reason) if publish else None
        except (InvalidTeam, Refused) as refusal:
            raise CommandError(f"{done} It stays a draft. {refusal}") from None
        self.say(f"{done} {f'{release} is live.' if release else 'It is a draft until you publish it.'}")

    def _publish(self, team: Team, version: str, reason: str | None) -> Release:
        publication = gate.publish(team, by=None, reviewed=version, in_background=False)
        if isinstance(publication, Release):
            return publication
        report = self._check(publication)
        if publication.release:
            return publication.release
        if publication.state == Publication.State.DROPPED:
            raise Refused(publication.why_dropped)
        if reason is not None:
            self.stderr.write("Warning: the gate refused it, and is overridden.")
            return gate.override(publication, by=None, reason=reason)
        raise Refused(
            "The gate refused it, because some cases could not run. Remove the cause and try again, "
            "or add --override REASON."
            if report.errors
            else "The gate refused it, because it is worse than the live release and below the team's "
            "thresholds. Mend it, correct the cases, or add --override REASON."
        )

    def _check(self, publication: Publication) -> Report:
        """In this process, so that it needs no worker."""
        assert publication.run
        report = play_here(publication.run)
        gate.settle(publication.pk)
        publication.refresh_from_db()
        if publication.state != Publication.State.DROPPED:
            self.say(report_as_text(report))
        return report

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
