import codecs
import csv
import io
import os
from dataclasses import replace
from datetime import UTC, datetime

import pytest
import xlsxwriter

from support.core.table import read_table
from support.orders.columns import LAYOUT
from support.orders.models import Order

from .files import as_csv, as_xlsx, orders_csv, rows, with_sheet_xml

HEADER, *BODY = TABLE = rows({"items": "Lamp; café, blue"}, {"total": "5"})
PLACED_AT = datetime(2024, 3, 25, 14, 30, tzinfo=UTC)
TITLED = [["Orders, March"], [], HEADER, BODY[0], [""] * 8, BODY[1], []]


def after_a_cover_sheet(sheet):
    sheet.parent.create_sheet("Cover", 0).append(["Monthly report"])


SAVED = {
    "bom": codecs.BOM_UTF8 + as_csv(TABLE),
    "line feeds": as_csv(TABLE, lineterminator="\n"),
    "semicolons": b"sep=;\n" + as_csv(TABLE, delimiter=";", quoting=csv.QUOTE_ALL),
    "tabs": as_csv(TABLE, delimiter="\t"),
    "title and empty rows": as_csv(TITLED),
    "other headings": as_csv([[f" {name.replace('_', ' ').title()} " for name in HEADER], *BODY]),
    "other column order": as_csv([row[::-1] for row in TABLE]),
    "trimmed rows": as_csv([HEADER, BODY[0], BODY[1][:-1]]),
    "xlsx": as_xlsx(TITLED, after_a_cover_sheet),
    "xlsx without cell names": with_sheet_xml(as_xlsx(TABLE), b' r="', b' unknown="'),
    "xlsx with a wrong size": with_sheet_xml(as_xlsx(TABLE), b'ref="A1:H3"', b'ref="A1:A1"'),
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_give_the_same_orders(run_import, form):
    run_import(SAVED[form])
    assert list(Order.objects.order_by("number").values_list("number", "total", "placed_at", "items")) == [
        ("A-1", 4990, PLACED_AT, "Lamp; café, blue"),
        ("A-2", 500, PLACED_AT, ""),
    ]


def test_number_and_date_cells(run_import):
    def pad_customer_id(sheet):
        sheet["B2"].number_format = "00000"

    cells = {
        "order_id": 1001,
        "customer_id": 42,
        "total": 0.1 + 0.2,
        "placed_at": PLACED_AT.replace(tzinfo=None),
    }
    run_import(as_xlsx(rows(cells), pad_customer_id))
    stored = Order.objects.values_list("number", "customer__external_id", "total", "placed_at").get()
    assert stored == ("1001", "00042", 30, PLACED_AT)


def test_a_long_workbook_as_excel_saves_it(run_import):
    header, *body = rows(*({"items": f"台灯 {n}", "total": n} for n in range(300)))
    with xlsxwriter.Workbook(file := io.BytesIO(), {"date_1904": True}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([header, *body]):
            sheet.write_row(number, 0, row)
        sheet.write_rich_string("H2", "Lamp, ", workbook.add_format({"bold": True}), "blue")
        sheet.write("G2", PLACED_AT.replace(tzinfo=None), workbook.add_format({"num_format": "d/m/yy"}))
        workbook.add_worksheet().write_row(0, 0, header)
        workbook.worksheets()[1].hide()
    run_import(file.getvalue())
    assert list(Order.objects.order_by("total").values_list("total", "items", "placed_at")) == [
        (100 * n, f"台灯 {n}" if n else "Lamp, blue", PLACED_AT) for n in range(300)
    ]


def test_a_file_can_come_through_a_pipe():
    source, target = os.pipe()
    with os.fdopen(target, "wb") as writer:
        writer.write(as_csv(TABLE))
    with os.fdopen(source, "rb") as reader:
        assert read_table(reader, LAYOUT).cells("order_id") == ["A-1", "A-2"]


def test_a_windows_line_break_in_a_cell(imported):
    assert imported(as_xlsx(rows({"items": "Lamp_x000D_\nChair"})), "items") == ["Lamp\nChair"]


def test_a_formula_gives_its_saved_result(imported, refusal):
    unsaved = as_xlsx(rows({}, {"refunded": "=2+3"}))
    assert "Row 3: refunded “=2+3” is a formula with no saved result" in refusal(unsaved)
    assert imported(with_sheet_xml(unsaved, b"<v />", b"<v>5</v>"), "refunded") == [0, 500]


REFUSED = {
    "not UTF-8 text": as_csv(TABLE).decode().encode("cp1252"),
    "Save it as “CSV UTF-8”": as_csv(TABLE).decode().encode("utf-16"),
    "The header lacks order_id, customer_id": b"",
    "The header lacks email.": as_csv(TABLE).replace(b"email", b"mail"),
    "The header has total more than once": orders_csv({"Total": "1"}),
    "Row 2 has 9 cells, but the header has 8": orders_csv({"items": ""}).replace(b"49.90", b"49,90"),
    "Row 3 is not valid CSV": orders_csv({}) + b'"A-2,cleo\nA-3,cleo\n',
    "delete the row if it is not an order": as_csv([*TABLE, ["Total", "", "", "", "54.90"]]),
    "is not an xlsx workbook": as_xlsx(TABLE)[:2000],
    "or is damaged": with_sheet_xml(as_xlsx(TABLE), b"</sheetData>", b""),
    "workbook, or is damaged": with_sheet_xml(as_xlsx(rows({"total": 5})), b"<v>5</v>", b"<v>five</v>"),
    "More than one sheet holds orders": as_xlsx(TABLE, lambda sheet: sheet.parent.copy_worksheet(sheet)),
    "Row 2: carrier “#N/A” is a spreadsheet error": as_xlsx(rows({"carrier": "#N/A"})),
    "was changed by a spreadsheet": as_xlsx(rows({"tracking_number": 9.4001118992231e21})),
    "Row 2: order_id “7.1” was changed": as_xlsx(rows({"order_id": 7.10})),
}


@pytest.mark.parametrize("expected", REFUSED)
def test_an_unreadable_file_is_explained(refusal, expected):
    assert expected in refusal(REFUSED[expected])


@pytest.mark.parametrize(
    ("limit", "value", "expected"),
    [
        ("orders.actions.MAX_FILE_MIB", 0, "The file is larger than 0 MiB"),
        ("core.xlsx.MAX_UNZIPPED_MIB", 0, "The workbook unzips to more than 0 MiB"),
        ("orders.actions.LAYOUT", replace(LAYOUT, max_rows=1), "The file has more than 1 orders"),
        ("core.table.MAX_ROW_NUMBER", 2, "The file goes on past row 2"),
    ],
)
def test_limits(refusal, monkeypatch, limit, value, expected):
    monkeypatch.setattr(f"support.{limit}", value)
    assert expected in refusal(as_xlsx(TABLE))
