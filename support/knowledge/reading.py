"""Read and check every article of an import, without touching the database."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal

from django.utils.translation import gettext

from agents_app.definitions.rewording import reworded
from agents_app.wording import labelled
from support.core.errors import Refused
from support.core.sheets import Cell, Unusable
from support.core.table import PROBLEMS_SHOWN, about_cell, quote, read_table

from .entries import LAYOUT, Entry, make_entry
from .markdown_files import read_markdown
from .models import title_key
from .sources import MARKDOWN_SUFFIXES, MAX_ARTICLES, SHEET_SUFFIXES, TOO_MANY, Source


class Reading:
    """Refuses with its first faults, each under its file and row."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.entries: dict[str, Entry] = {}
        """By the key of the title."""
        self.ignored_columns: list[str] = []
        self._problems: list[str] = []
        for source in sources:
            if len(self._problems) < PROBLEMS_SHOWN:
                with self._noting(source.name):
                    self._read(source)
        if len(self._problems) >= PROBLEMS_SHOWN:
            self._problems.append(gettext("The rest was not checked."))
        if self._problems:
            raise Refused("\n".join(self._problems))
        if len(self.entries) > MAX_ARTICLES:
            raise Refused(reworded(TOO_MANY))

    @contextmanager
    def _noting(self, place: str) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self._problems.append(labelled(place, refusal))

    def _read(self, source: Source) -> None:
        if source.suffix in MARKDOWN_SUFFIXES:
            self._keep(make_entry(source.name, read_markdown(source)))
        elif source.suffix in SHEET_SUFFIXES:
            self._read_sheet(source)
        else:
            raise Refused(gettext("Only .md, .csv and .xlsx files can be imported. Save it as one of those."))

    def _read_sheet(self, source: Source) -> None:
        table = read_table(io.BytesIO(source.content), LAYOUT)
        if not table.row_numbers:
            raise Refused(gettext("There is nothing below the header. Add a row for each article."))
        self.ignored_columns += table.ignored
        in_row = gettext("%(file)s, row %(number)s")
        for number, *cells in zip(table.row_numbers, *table.columns.values(), strict=True):
            if len(self._problems) < PROBLEMS_SHOWN:
                with self._noting(place := in_row % {"file": source.name, "number": number}):
                    texts = {name: _text(name, cell) for name, cell in zip(table.columns, cells, strict=True)}
                    self._keep(make_entry(place, texts))

    def _keep(self, entry: Entry) -> None:
        title = str(entry.values["title"])
        first = self.entries.setdefault(title_key(title), entry)
        if first.values != entry.values:
            raise Refused(
                gettext("The title %(title)s is also that of %(place)s. Change one of them.")
                % {"title": quote(title), "place": first.place}
            )


def _text(name: str, cell: Cell) -> str:
    if isinstance(cell, Unusable):
        raise Refused(about_cell(name, cell, gettext(cell.problem)))
    if isinstance(cell, str) or (isinstance(cell, Decimal) and cell == cell.to_integral_value()):
        return str(cell)
    # The sheet may show 15% or 3-12 where it stores 0.15 or a date.
    raise Refused(
        gettext("%(name)s %(value)s is stored as a number or a date. Format the cell as text.")
        % {"name": name, "value": quote(cell)}
    )
