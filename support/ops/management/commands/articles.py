from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from support.knowledge.actions import import_articles
from support.knowledge.sources import sources_at
from support.ops.command import DeskCommand, team_named


class Command(DeskCommand):
    help = "Import help articles from Markdown, CSV or xlsx."

    def add_arguments(self, parser: CommandParser) -> None:
        importing = parser.add_subparsers(dest="action", required=True).add_parser(
            "import",
            help="add or update every article of a folder or a file, or none",
            description="Columns of a CSV or xlsx file: title, body. Optional: url, keywords, hidden.",
        )
        importing.add_argument(
            "path", type=Path, metavar="PATH", help="a folder of .md files, or one .md, .csv or .xlsx file"
        )
        importing.add_argument("--team", metavar="SLUG", help="only this team finds them (default: all do)")

    def handle(self, *args: Any, **options: Any) -> None:
        slug = options["team"]
        team = None if slug is None else team_named(slug)
        self.say(str(import_articles(sources_at(options["path"]), team)))
