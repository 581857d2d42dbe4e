"""An xlsx file that is sent as it is written.

XlsxWriter and openpyxl keep every row in a temporary file and give the first byte only after the last row.
A large export would outlast a proxy's patience, and leave customers' words on the disk.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from string import ascii_uppercase
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

MAX_ROWS = 1_048_576
MAX_SHEET_BYTES = 2**30  # Well short of the size at which a zip file needs its 64-bit form.
MAX_CELL = 32_767
CUT = "… [cut]"
CHUNK_BYTES = 2**16

Value = str | int | datetime | None

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_STYLES = (
    f'<styleSheet {_MAIN}><numFmts count="1"><numFmt numFmtId="164" formatCode="yyyy-mm-dd hh:mm:ss"/>'
    '</numFmts><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">'
    '<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="3">'
    '<xf xfId="0"/><xf xfId="0" numFmtId="164" applyNumberFormat="1"/><xf xfId="0" fontId="1" applyFont="1"/>'
    '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
# What XML cannot hold, and text that would be taken for its escape.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class _Pipe(bytearray):
    """It cannot seek, so ZipFile never goes back to what has been sent."""

    def write(self, data: bytes) -> int:
        self.extend(data)
        return len(data)

    def flush(self) -> None:
        pass

    close = flush

    def drain(self) -> bytes:
        written = bytes(self)
        self.clear()
        return written


def stream_workbook(widths: dict[str, int], rows: Iterable[Sequence[Value]]) -> Iterator[bytes]:
    """Of up to 26 columns. Rows that do not fit a sheet go on in the next. Text is never a formula."""
    pipe, rows = _Pipe(), iter(rows)
    row, sheets = next(rows, None), 0
    with ZipFile(pipe, "w", ZIP_DEFLATED, compresslevel=3) as book:
        while row is not None or not sheets:
            sheets += 1
            with book.open(f"xl/worksheets/sheet{sheets}.xml", "w") as sheet:
                size, number = sheet.write(_sheet_head(widths).encode()), 1
                while row is not None and number < MAX_ROWS and size < MAX_SHEET_BYTES:
                    number += 1
                    size += sheet.write(_row(number, map(_cell, row)).encode())
                    if len(pipe) >= CHUNK_BYTES:
                        yield pipe.drain()
                    row = next(rows, None)
                sheet.write(b"</sheetData></worksheet>")
        for name, xml in _other_parts(range(1, sheets + 1)).items():
            book.writestr(name, _XML + xml)
    yield pipe.drain()


def _row(number: int, cells: Iterable[str]) -> str:
    """Excel can do without a cell's address, but other readers cannot."""
    place = f'{number}" '
    written = [
        f'<c r="{column}{place}{cell}</c>'
        for column, cell in zip(ascii_uppercase, cells, strict=False)
        if cell
    ]
    return f'<row r="{number}">{"".join(written)}</row>'


@lru_cache(maxsize=64)  # A row repeats much of the one before.
def _cell(value: Value) -> str:
    """What follows its address."""
    if isinstance(value, datetime):
        return f's="1"><v>{(value - _DAY_ZERO) / timedelta(days=1):.8f}</v>'
    if isinstance(value, int):
        return f't="n"><v>{value}</v>'
    if not value:
        return ""
    if len(value) > MAX_CELL // 2 and len(units := value.encode("utf-16-le", "replace")) > 2 * MAX_CELL:
        value = units[: 2 * (MAX_CELL - len(CUT))].decode("utf-16-le", "ignore") + CUT
    text = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", escape(value))
    return f't="inlineStr"><is><t xml:space="preserve">{text}</t></is>'


def _sheet_head(widths: dict[str, int]) -> str:
    columns = "".join(
        f'<col min="{n}" max="{n}" width="{width}" customWidth="1"/>'
        for n, width in enumerate(widths.values(), 1)
    )
    header = _row(1, (f's="2" {_cell(name)}' for name in widths))
    return (
        f'{_XML}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f"<cols>{columns}</cols><sheetData>{header}"
    )


def _other_parts(sheets: range) -> dict[str, str]:
    parts = {f"worksheets/sheet{n}.xml": "worksheet" for n in sheets} | {"styles.xml": "styles"}
    types = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{_TYPE}.{kind}+xml"/>'
        for name, kind in (parts | {"workbook.xml": "sheet.main"}).items()
    )
    listed = "".join(f'<sheet name="Sheet{n}" sheetId="{n}" r:id="rId{n}"/>' for n in sheets)
    return {
        "xl/styles.xml": _STYLES,
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINKS}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _relationships(parts),
        "_rels/.rels": _relationships({"xl/workbook.xml": "officeDocument"}),
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
    }


def _relationships(parts: dict[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{n}" Type="{_LINKS}/{kind}" Target="{name}"/>'
        for n, (name, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'
