"""Stream a workbook's cells.

openpyxl reads the workbook's structure, styles and dates. Its own cell reader takes several times as long as
this one, and python-calamine holds a whole sheet in memory.
"""

import warnings
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any, BinaryIO
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser, fromstring
from zipfile import ZipFile

from django.utils.translation import gettext, gettext_noop
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS, SHEET_MAIN_NS

from .errors import Refused
from .sheets import EXCEL_DIGITS, MIB, Cell, Row, Unusable

MAX_UNZIPPED_MIB = 400
MAX_COLUMNS = 256
_CHUNK_BYTES = 2**14
_DAMAGED = gettext_noop("The file is not an xlsx workbook, or is damaged. Save it again as xlsx or CSV.")
_PLACES = {get_column_letter(place + 1): place for place in range(MAX_COLUMNS)}
_SHEET_DATA, _STRINGS, _VALUE, _FORMULA, _INLINE, _RUN, _TEXT = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("sheetData", "sst", "v", "f", "is", "r", "t")
)


def visible_sheets(file: BinaryIO) -> list[Iterator[Row]]:
    with _refusing_damage(), warnings.catch_warnings(action="ignore"):  # About parts that we do not read.
        # zipfile never unpacks more than a member declares.
        if sum(member.file_size for member in ZipFile(file).infolist()) > MAX_UNZIPPED_MIB * MIB:
            raise Refused(
                gettext("The workbook unzips to more than %(limit)s MiB. Split it, or save it as CSV.")
                % {"limit": MAX_UNZIPPED_MIB}
            )
        reader: Any = ExcelReader(file, read_only=True, keep_links=False)
        reader.read_manifest()
        reader.read_workbook()
        workbook = _Workbook(reader)
        sheets = reader.parser.find_sheets()
        return [workbook.rows(part.target) for sheet, part in sheets if sheet.state == "visible"]


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except Exception as error:  # Whatever the zip and XML layers raise.
        raise Refused(gettext(_DAMAGED)) from error


class _Workbook:
    def __init__(self, reader: Any) -> None:
        self.archive: ZipFile = reader.archive
        self.epoch: datetime = reader.wb.epoch
        self.formats = _number_formats(self.archive)
        # The shared strings, end to end: most are in columns that nobody reads, and would fill memory.
        self.strings, self.bounds = bytearray(), array("I", [0])
        if part := reader.package.find(SHARED_STRINGS):
            for element in self._children(part.PartName[1:], _STRINGS):
                self.strings += _rich_text(element).encode()
                self.bounds.append(len(self.strings))

    def rows(self, path: str) -> Iterator[Row]:
        number = 0
        with _refusing_damage():
            for row in self._children(path, _SHEET_DATA):
                number = int(row.get("r", number + 1))
                cells, place = {}, -1
                for cell in row:
                    name = cell.get("r")
                    place = _PLACES.get(name.rstrip("0123456789"), MAX_COLUMNS) if name else place + 1
                    cells[place] = cell
                yield number, _Cells(self, cells) if cells else ()

    def _children(self, path: str, parent_tag: str) -> Iterator[Element]:
        """Each child once it is whole. `iterparse` would come up to Python for every element below it too."""
        builder = TreeBuilder()
        document = builder.start("document", {})  # A handle on the tree while it grows.
        parser, parent = XMLParser(target=builder), None
        with self.archive.open(path) as part:
            while chunk := part.read(_CHUNK_BYTES):
                parser.feed(chunk)
                if parent is not None or (parent := next(document.iter(parent_tag), None)) is not None:
                    yield from parent[:-1]
                    del parent[:-1]
        parser.close()
        yield from () if parent is None else parent

    def value(self, cell: Element) -> Cell:
        kind, text = cell.get("t", "n"), cell.findtext(_VALUE)
        if kind == "s" and text:
            index = int(text)
            return self.strings[self.bounds[index] : self.bounds[index + 1]].decode()
        if kind == "n" and text:
            return _number(text, self.formats.get(cell.get("s", "0"), "General"), self.epoch)
        if kind == "n" and (formula := cell.findtext(_FORMULA)) is not None:
            problem = gettext_noop("is a formula with no saved result. Save the file from a spreadsheet.")
            return Unusable(f"={formula}", problem)
        if (inline := cell.find(_INLINE)) is not None:
            return _rich_text(inline)
        if not text:
            return ""
        if kind == "e":
            return Unusable(text, gettext_noop("is a spreadsheet error. Correct the cell."))
        if kind == "d":
            return _moment(from_ISO8601(text))
        return str(text == "1") if kind == "b" else _unescaped(text)


class _Cells(Sequence[Cell]):
    """A row that works out only the values that are asked for."""

    def __init__(self, workbook: _Workbook, elements: dict[int, Element]) -> None:
        self.workbook, self.elements = workbook, elements

    def __len__(self) -> int:
        return MAX_COLUMNS

    def __iter__(self) -> Iterator[Cell]:
        return (self[place] if place in self.elements else "" for place in range(MAX_COLUMNS))

    def __getitem__(self, place: Any) -> Any:
        element = self.elements.get(place)
        try:
            return "" if element is None else self.workbook.value(element)
        except (ValueError, IndexError):
            raise Refused(gettext(_DAMAGED)) from None


def _number_formats(archive: ZipFile) -> dict[str, str]:
    """By the number of the cell's style."""
    if ARC_STYLE not in archive.namelist():
        return {}
    tree: Any = fromstring(archive.read(ARC_STYLE))
    styles: Any = Stylesheet.from_tree(tree)
    formats = {**BUILTIN_FORMATS, **styles.custom_formats}
    return {str(at): formats.get(style.numFmtId, "General") for at, style in enumerate(styles.cellXfs.xf)}


@lru_cache(maxsize=8192)
def _number(text: str, number_format: str, epoch: datetime) -> Cell:
    if _shows_a_date(number_format):
        try:
            return _moment(from_excel(float(text), epoch))
        except (OverflowError, ValueError):
            return Unusable(text, gettext_noop("is formatted as a date, but is not one. Correct the cell."))
    if not text.isdecimal():
        # Further digits are binary noise, as in 0.30000000000000004.
        return Decimal(f"{float(text):.{EXCEL_DIGITS}g}")
    if len(text) <= EXCEL_DIGITS and set(number_format) == {"0"}:
        return text.zfill(len(number_format))  # An ID that is shown as 00042.
    return Decimal(text)


_shows_a_date = lru_cache(maxsize=256)(is_date_format)


def _moment(value: object) -> Cell:
    return value if isinstance(value, datetime) else str(value)


def _rich_text(element: Element) -> str:
    text = element.findtext(_TEXT) or "".join(run.findtext(_TEXT, "") for run in element.findall(_RUN))
    return _unescaped(text)


def _unescaped(text: str) -> str:
    return text.replace("_x000D_", "\r").replace("_x005F_", "_").strip()
