import sys
import time
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from django.core.management import CommandError, CommandParser
from django.http import QueryDict

from support.ops.command import DeskCommand
from support.review.exporting import CONTENT_TYPES, audit_export, export_chunks
from support.review.filters import Filter
from support.review.models import Export
from support.review.sweeping import catch_up

REPORT_SECONDS = 2
FIELDS = Filter(QueryDict()).fields


class Command(DeskCommand):
    help = "Export transcripts, or rebuild what they are searched and filtered by."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("reindex", help="make every conversation's summary again; reviews are kept")
        export = actions.add_parser("export", help="print transcripts, or write them to a file")
        export.add_argument("--format", choices=CONTENT_TYPES, help="by default the file's ending, or jsonl")
        export.add_argument("--output", type=Path, metavar="FILE", help="write here, not to standard output")
        filters = export.add_argument_group("filters")
        filters.add_argument("--filter", type=_given, metavar="URL", help="a list's address, or its query")
        for name, field in FIELDS.items():
            flags = ["--search", "--q"] if name == "q" else [f"--{name}"]
            filters.add_argument(
                *flags,
                dest=name,
                metavar="WORDS" if name == "q" else None,
                type=_given,
                action="append",
                default=[],
                help=str(field.help_text),
            )

    def handle(self, action: str, **options: Any) -> None:
        if action == "reindex":
            made = catch_up(rebuild=True, progress=self._reporter("Indexed {:,} conversations"))
            self.say(f"Conversations indexed: {made:,}.")
        else:
            self._export(_filter(options), _format(options["format"], options["output"]), options["output"])

    def _export(self, chosen: Filter, form: str, output: Path | None) -> None:
        selection = chosen.selection()
        catch_up(progress=self._reporter("Indexed {:,} conversations"))
        export = Export(format=form, total=selection.count())
        audit_export(export, chosen, by=None)
        chunks = export_chunks(selection, form, self._reporter(f"Exported {{:,}} of {export.total:,}"))
        if output is None:
            _print(chunks)
        else:
            _write(chunks, output)
            self.stderr.write(f"Conversations exported to {output}: {export.total:,}.", str)

    def _reporter(self, wording: str) -> Callable[[int], None]:
        reported_at = time.monotonic()

        def report(count: int) -> None:
            nonlocal reported_at
            if count and time.monotonic() - reported_at > REPORT_SECONDS:
                self.stderr.write(wording.format(count), str)
                reported_at = time.monotonic()

        return report


def _given(text: str) -> str:
    """A shell variable that is not set must not export everything."""
    if not text.strip():
        raise ArgumentTypeError("it is empty. Give a value, or leave the option out")
    return text


def _filter(options: dict[str, Any]) -> Filter:
    address, _, query = (options["filter"] or "").partition("?")
    if address and not address.endswith(("/conversation/", "/conversation/review/")):
        query = options["filter"]
    data = QueryDict(
        f"{query}&{urlencode({name: options[name] for name in FIELDS}, doseq=True)}", mutable=True
    )
    if address.endswith("/review/"):
        data.setdefault("reviewed", "no")
    return Filter(data, beside=["after"])


def _format(given: str | None, output: Path | None) -> str:
    ending = output.suffix[1:].lower() if output else ""
    if given and ending in CONTENT_TYPES and given != ending:
        raise CommandError(f"--format is {given}, but the name after --output ends in .{ending}.")
    if given == "xlsx" and output is None and sys.stdout.isatty():
        raise CommandError("A terminal cannot show xlsx. Add --output FILE.")
    return given or (ending if ending in CONTENT_TYPES else "jsonl")


def _print(chunks: Iterable[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # As after `| head`.
        sys.stdout = None
        raise SystemExit(1) from None


def _write(chunks: Iterable[bytes], output: Path) -> None:
    in_place = output.is_symlink() or (output.exists() and not output.is_file())  # Such as /dev/stdout.
    unfinished = output if in_place else Path(f"{output}.part")  # A failure must not cost an earlier one.
    try:
        with unfinished.open("wb") as file:
            file.writelines(chunks)
        if not in_place:
            unfinished.replace(output)
    except OSError as error:
        raise CommandError(f"{output} cannot be written: {error.strerror}.") from None
    finally:
        if not in_place and unfinished.exists():
            unfinished.unlink()
