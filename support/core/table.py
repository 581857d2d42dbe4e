"""Find the header in a file, and hold what is below it by column."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import BinaryIO, TypeVar

from django.utils.translation import gettext, pgettext

from agents_app.wording import labelled, listed

from .errors import Refused
from .sheets import MAX_FILE_MIB, BrokenQuotes, Cell, Row, Unusable, open_sheets

MAX_ROW_NUMBER = 2**20  # A spreadsheet's own limit; it bounds the empty rows too.
HEADER_WITHIN = 30
PROBLEMS_SHOWN = 10
CHARACTERS_SHOWN = 60
PROGRESS_EVERY = 10_000

T = TypeVar("T")
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Layout:
    """What one kind of file holds."""

    noun: str
    """What its rows are, in the plural, and marked for translation."""
    columns: Mapping[str, Sequence[str]]
    """Each column's name, and the other headings that mean it."""
    required: Sequence[str]
    max_rows: int

    @cached_property
    def _by_letters(self) -> dict[str, str]:
        return {_letters(word): name for name, others in self.columns.items() for word in (name, *others)}

    def column(self, heading: Cell) -> str | None:
        return self._by_letters.get(_letters(heading)) if heading else None


def row_name(number: int) -> str:
    return gettext("Row %(number)s") % {"number": number}


@dataclass(frozen=True)
class Table:
    layout: Layout
    row_numbers: Sequence[int]
    columns: dict[str, list[Cell]]
    """Only the columns that we know and the file has."""
    ignored: list[str]
    """The file's other headings."""
    name_row: Callable[[int], str] = row_name

    def cells(self, column: str) -> list[Cell]:
        return self.columns.get(column) or [""] * len(self.row_numbers)

    def forget(self, *columns: str) -> None:
        """Free cells that have been parsed, which take as much memory as their values."""
        for column in columns:
            self.columns.pop(column, None)

    def read(self, column: str, parse: Callable[..., T], *alongside: Iterable[object]) -> list[T]:
        """Parse a column, or refuse with its first faults. `parse` says what is wrong; this adds where."""
        values, problems = [], []
        for number, cell, *others in zip(self.row_numbers, self.cells(column), *alongside, strict=True):
            try:
                if isinstance(cell, Unusable):
                    raise Refused(gettext(cell.problem))
                values.append(parse(cell, *others))
            except Refused as refusal:
                problems.append(labelled(self.name_row(number), about_cell(column, cell, str(refusal))))
                if len(problems) == PROBLEMS_SHOWN:
                    problems.append(gettext("Later rows were not checked."))
                    break
        if problems:
            raise Refused("\n".join(problems))
        return values


def quote(cell: Cell) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in str(cell)[: CHARACTERS_SHOWN + 1])
    return text and f"“{text[:CHARACTERS_SHOWN]}{'…' * (len(text) > CHARACTERS_SHOWN)}”"


def about_cell(column: str, cell: Cell, problem: str) -> str:
    """`problem` is a sentence that lacks its subject, such as "is empty."."""
    subject = f"{column} {quote(cell)}".rstrip()
    return gettext("%(cell)s %(problem)s") % {"cell": subject, "problem": problem}


def no_progress(line: str) -> None:
    pass


def read_table(
    file: BinaryIO, *layouts: Layout, progress: Progress = no_progress, max_mib: int = MAX_FILE_MIB
) -> Table:
    """Read the file in the first of the layouts that its header fits."""
    layout, header, rows = _find_header(open_sheets(file, max_mib), layouts)
    names = [layout.column(heading) for heading in header]
    if repeated := [name for name in layout.columns if names.count(name) > 1]:
        twins = pgettext("between the last items of a list", " and ").join(
            quote(heading) for heading in header if layout.column(heading) == repeated[0]
        )
        raise Refused(
            gettext("The header has %(column)s more than once, as %(twins)s. Keep one such column.")
            % {"column": repeated[0], "twins": twins}
        )
    row_numbers = array("I")
    table = Table(
        layout=layout,
        row_numbers=row_numbers,
        columns={name: [] for name in names if name},
        ignored=[str(heading) for heading, name in zip(header, names, strict=True) if heading and not name],
    )
    places = [(names.index(name), cells) for name, cells in table.columns.items()]
    recent: dict[str, str] = {}  # Text that repeats is held once.
    for number, row in rows:
        if number > MAX_ROW_NUMBER:
            raise Refused(
                gettext("The file goes on past row %(limit)s. Delete the empty rows.")
                % {"limit": f"{MAX_ROW_NUMBER:,}"}
            )
        if not any(row):
            continue
        if (width := len(row)) > len(header):
            raise Refused(
                gettext(
                    "Row %(number)s has %(width)s cells, but the header has %(columns)s. "
                    'Put quotes around a cell that holds the delimiter, as in "49,90".'
                )
                % {"number": number, "width": width, "columns": len(header)}
            )
        if len(row_numbers) == layout.max_rows:
            raise Refused(
                gettext("The file has more than %(max_rows)s %(noun)s. Split it and import each part.")
                % {"max_rows": f"{layout.max_rows:,}", "noun": gettext(layout.noun)}
            )
        row_numbers.append(number)
        for place, cells in places:
            cell = row[place] if place < width else ""
            cells.append(recent.setdefault(cell, cell) if isinstance(cell, str) else cell)
        if len(row_numbers) % PROGRESS_EVERY == 0:
            recent.clear()
            progress(gettext("Read %(count)s rows") % {"count": f"{len(row_numbers):,}"})
    return table


def _letters(heading: Cell) -> str:
    return re.sub(r"[\W_]", "", str(heading)).casefold()


def _find_header(
    sheets: list[Iterator[Row]], layouts: Sequence[Layout]
) -> tuple[Layout, Sequence[Cell], Iterator[Row]]:
    found = []
    closest, most_named = layouts[0], set[str]()
    for rows in sheets:
        with suppress(BrokenQuotes):
            top = (row for _, row in takewhile(lambda row: row[0] <= HEADER_WITHIN, rows))
            for row, layout in ((row, layout) for row in top for layout in layouts):
                named = set(layout.required).intersection(map(layout.column, row))
                if len(named) == len(layout.required):
                    found.append((layout, list(row), rows))
                    break
                if len(named) > len(most_named):
                    closest, most_named = layout, named
    if len(found) > 1:
        noun = gettext(found[0][0].noun)
        raise Refused(
            gettext("More than one sheet holds %(noun)s. Put them on one sheet, or hide the others.")
            % {"noun": noun}
        )
    if not found:
        missing = listed(name for name in closest.required if name not in most_named)
        raise Refused(
            gettext(
                "The header lacks %(missing)s. One of the first %(header_within)s rows must name the "
                "columns %(names)s."
            )
            % {"missing": missing, "header_within": HEADER_WITHIN, "names": listed(closest.required)}
        )
    return found[0]
