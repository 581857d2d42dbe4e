"""Open a CSV or xlsx file as rows of cells, within the size limits."""

import csv
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, BinaryIO
from zipfile import ZipFile

from .errors import Refused

MIB = 2**20
MAX_FILE_MIB = 50
MAX_UNZIPPED_MIB = 200
MAX_SHEET_COLUMNS = 256
EXCEL_DIGITS = 15
DELIMITERS = ",;\t|"
_ZIP_SIGNATURE = b"PK\x03\x04"


@dataclass(frozen=True)
class Unusable:
    """A cell without a value to trust. It matters only in a column that is imported."""

    shown: str
    problem: str

    def __str__(self) -> str:
        return self.shown


Cell = str | Decimal | datetime | Unusable
Row = tuple[int, Sequence[Cell]]
"""Numbered as a spreadsheet shows it."""


def open_sheets(file: BinaryIO) -> list[Iterator[Row]]:
    """Each way to read the file: a workbook's visible sheets, or the text split at each delimiter."""
    data = file.read(MAX_FILE_MIB * MIB + 1)
    if len(data) > MAX_FILE_MIB * MIB:
        raise Refused(f"The file is larger than {MAX_FILE_MIB} MiB. Split it and import each part.")
    if data.startswith(_ZIP_SIGNATURE):
        workbook = _open_workbook(data, saved_results=False)
        visible = [sheet.title for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        return [_xlsx_rows(data, workbook, title) for title in visible]
    return [_csv_rows(data, delimiter) for delimiter in DELIMITERS]


class BrokenQuotes(Refused):
    """Under the wrong delimiter this is expected, and says nothing about the file."""


def _csv_rows(data: bytes, delimiter: str) -> Iterator[Row]:
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", newline="")
    number = 0
    try:
        reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
        for number, cells in enumerate(reader, 1):
            yield number, [cell.strip() for cell in cells]
    except UnicodeDecodeError:
        raise Refused("The file is not UTF-8 text. Save it as “CSV UTF-8” or as xlsx.") from None
    except csv.Error as error:
        raise BrokenQuotes(
            f"Row {number + 1} is not valid CSV ({error}). Close its quotes, and double any inner ones."
        ) from None


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except Exception as error:  # openpyxl lets through whatever the zip and XML layers raise.
        raise Refused(
            "The file is not an xlsx workbook, or is damaged. Save it again as xlsx or CSV."
        ) from error


@_refusing_damage()
def _open_workbook(data: bytes, *, saved_results: bool) -> Any:
    # zipfile never unpacks more than a member declares.
    if sum(member.file_size for member in ZipFile(io.BytesIO(data)).infolist()) > MAX_UNZIPPED_MIB * MIB:
        raise Refused(
            f"The workbook unzips to more than {MAX_UNZIPPED_MIB} MiB. Split it, or save it as CSV."
        )
    from openpyxl import load_workbook  # With numpy, which it pulls in, too heavy for every process.

    with warnings.catch_warnings(action="ignore"):  # About styles and other parts that we do not read.
        return load_workbook(io.BytesIO(data), read_only=True, data_only=saved_results, keep_links=False)


def _stored_rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    from openpyxl.cell.read_only import EMPTY_CELL

    sheet.reset_dimensions()  # Some programs declare a smaller sheet than they write.
    for number, row in enumerate(sheet.iter_rows(max_col=MAX_SHEET_COLUMNS), 1):
        yield number, [cell for cell in row if cell is not EMPTY_CELL]


def _saved_results(data: bytes, title: str) -> Iterator[tuple[int, list[Any]]]:
    """A second reading, which starts only if a formula is met: openpyxl gives formulas or their results."""
    yield from _stored_rows(_open_workbook(data, saved_results=True)[title])


def _xlsx_rows(data: bytes, workbook: Any, title: str) -> Iterator[Row]:
    results = _saved_results(data, title)
    with _refusing_damage():
        for number, stored in _stored_rows(workbook[title]):
            evaluated = stored
            if any(cell.data_type == "f" for cell in stored):
                evaluated = next(row for at, row in results if at == number)
            cells: list[Cell] = [""] * MAX_SHEET_COLUMNS if stored else []
            for cell, result in zip(stored, evaluated, strict=True):
                cells[cell.column - 1] = _formula(cell, result) if cell.data_type == "f" else _value(cell)
            yield number, cells


def _formula(cell: Any, result: Any) -> Cell:
    if result.data_type == "n" and result.value is None:  # A saved empty text has another type.
        return Unusable(
            str(cell.value), "is a formula with no saved result. Save the file from a spreadsheet."
        )
    return _value(result)


def _value(cell: Any) -> Cell:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return Unusable(str(value), "is a spreadsheet error. Correct the cell.")
    if cell.data_type == "n":
        if isinstance(value, int) and value < 10**EXCEL_DIGITS and set(cell.number_format) == {"0"}:
            return str(value).zfill(len(cell.number_format))  # An ID that is shown as 00042.
        # Further digits are binary noise, as in 0.30000000000000004.
        return Decimal(value if isinstance(value, int) else f"{value:.{EXCEL_DIGITS}g}")
    if isinstance(value, datetime):
        return value
    return str(value).replace("_x000D_", "\r").strip()  # openpyxl leaves Excel's escape for CR in place.
