"""Small orders files for tests."""

import csv
import io
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

ORDER = {
    "order_id": "A-1",
    "customer_id": "cleo",
    "email": "cleo@example.com",
    "status": "paid",
    "total": "49.90",
    "currency": "USD",
    "placed_at": "2024-03-25 14:30",
}


def rows(*changes):
    """A header, then one order for each dict of changes to `ORDER`, numbered from A-1."""
    return _table([ORDER | {"order_id": f"A-{n}"} | change for n, change in enumerate(changes, 1)])


def _table(orders):
    header = list({name: None for order in orders for name in order})
    return [header, *([order.get(name, "") for name in header] for order in orders)]


def as_csv(table, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(table)
    return text.getvalue().encode()


def orders_csv(*changes):
    return as_csv(rows(*changes))


def as_xlsx(table, edit=lambda sheet: None):
    workbook = Workbook()
    for row in table:
        workbook.active.append(row)
    edit(workbook.active)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def with_sheet_xml(workbook, old, new):
    """The workbook as another program would have written it."""
    with ZipFile(io.BytesIO(workbook)) as source, ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as target:
        assert old in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            part = source.read(name)
            target.writestr(name, part.replace(old, new) if name.endswith("sheet1.xml") else part)
    return file.getvalue()


SHOPIFY_ORDER = {
    "Name": "#1",
    "Email": "Cleo@example.com",
    "Financial Status": "paid",
    "Currency": "USD",
    "Total": "50.00",
    "Created at": "2024-03-25 09:30:00 -0500",
    "Lineitem quantity": "2",
    "Lineitem name": "Lamp",
    "Lineitem price": "20.00",
    "Lineitem sku": "LAMP",
}


def shopify_rows(*changes):
    """As `rows`, numbered from #1."""
    return _table([SHOPIFY_ORDER | {"Name": f"#{n}"} | change for n, change in enumerate(changes, 1)])


def further_line(name, item):
    """The changes that make a row a later line of an order."""
    return dict.fromkeys(SHOPIFY_ORDER, "") | {"Name": name, "Lineitem quantity": "1", "Lineitem name": item}


def shopify_csv(*changes):
    return as_csv(shopify_rows(*changes))
