"""Open a CSV or xlsx file as rows of cells, within the size limits."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, BinaryIO

from django.utils.translation import gettext

from .errors import Refused

MIB = 2**20
MAX_FILE_MIB = 50
EXCEL_DIGITS = 15
DELIMITERS = ",;\t|"
_ZIP_SIGNATURE = b"PK\x03\x04"


@dataclass(frozen=True)
class Unusable:
    """A cell without a value to trust. It matters only in a column that is imported."""

    shown: str
    problem: str
    """In English and marked for translation, since cells are cached."""

    def __str__(self) -> str:
        return self.shown


Cell = str | Decimal | datetime | Unusable
Row = tuple[int, Sequence[Cell]]
"""Numbered as a spreadsheet shows it."""


def open_sheets(file: BinaryIO, max_mib: int) -> list[Iterator[Row]]:
    """Each way to read the file: a workbook's visible sheets, or the text split at each delimiter."""
    if not file.seekable():  # A pipe.
        file = io.BytesIO(file.read(max_mib * MIB + 1))
    if file.seek(0, io.SEEK_END) > max_mib * MIB:
        raise Refused(
            gettext("The file is larger than %(max_mib)s MiB. Split it and import each part.")
            % {"max_mib": max_mib}
        )
    if _Cursor(file).read(len(_ZIP_SIGNATURE)) == _ZIP_SIGNATURE:
        from .xlsx import visible_sheets  # openpyxl pulls in numpy, which is too heavy for every process.

        return visible_sheets(file)
    return [_csv_rows(file, delimiter) for delimiter in DELIMITERS]


class _Cursor(io.RawIOBase):
    """Reads a file from its start, wherever other readers have got to."""

    def __init__(self, file: BinaryIO) -> None:
        self.file, self.position = file, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.file.seek(self.position)
        data = self.file.read(len(buffer))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


class BrokenQuotes(Refused):
    """Under the wrong delimiter this is expected, and says nothing about the file."""


def _csv_rows(file: BinaryIO, delimiter: str) -> Iterator[Row]:
    text = io.TextIOWrapper(io.BufferedReader(_Cursor(file)), encoding="utf-8-sig", newline="")
    number = 0
    try:
        reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
        for number, cells in enumerate(reader, 1):
            yield number, list(map(str.strip, cells))
    except UnicodeDecodeError:
        raise Refused(gettext("The file is not UTF-8 text. Save it as “CSV UTF-8” or as xlsx.")) from None
    except csv.Error as error:
        raise BrokenQuotes(
            gettext(
                "Row %(number)s is not valid CSV (%(error)s). Close its quotes, and double any inner ones."
            )
            % {"number": number + 1, "error": error}
        ) from None
