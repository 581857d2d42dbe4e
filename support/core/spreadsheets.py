"""Write rows as CSV or xlsx that a spreadsheet opens as they are, running nothing."""

import io
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import BinaryIO

from defusedcsv import csv
from django.utils.translation import gettext

from .errors import Refused

Cell = str | Decimal | datetime
CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def write_sheet(output: BinaryIO, form: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    (_write_xlsx if form == "xlsx" else _write_csv)(output, header, rows)


def _write_csv(output: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    text = io.TextIOWrapper(output, "utf-8-sig", newline="")  # Without the mark, Excel garbles Chinese.
    writer = csv.writer(text)
    writer.writerow(header)
    for row in rows:
        writer.writerow(
            cell.isoformat(timespec="seconds") if isinstance(cell, datetime) else cell for cell in row
        )
    text.detach()


def _write_xlsx(output: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    from xlsxwriter import Workbook

    with Workbook(output, {"constant_memory": True, "remove_timezone": True}) as book:
        sheet, moment = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        decimals = [
            book.add_format({"num_format": f"#,##0.{'0' * places}".rstrip(".")}) for places in range(5)
        ]
        sheet.set_column(0, len(header) - 1, 18)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, header, book.add_format({"bold": True}))
        for number, row in enumerate(rows, 1):
            if number == sheet.xls_rowmax:
                raise Refused(gettext("That is more rows than a sheet holds. Choose fewer, or CSV."))
            for column, cell in enumerate(row):
                if isinstance(cell, datetime):
                    sheet.write_datetime(number, column, cell, moment)
                elif isinstance(cell, Decimal):
                    sheet.write_number(number, column, cell, decimals[-int(cell.as_tuple().exponent)])
                elif cell:
                    sheet.write_string(number, column, cell)
