"""Generated orders in the plain layout and in Shopify's, saved as CSV or as a spreadsheet saves xlsx."""

import csv
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

from xlsxwriter import Workbook

Row = dict[str, str | int | Decimal | date]

_ADDRESS = "Name,Street,Address1,Address2,Company,City,Zip,Province,Country,Phone".split(",")  # noqa: SIM905
SHOPIFY_HEADER = [
    *("Name", "Email", "Financial Status", "Paid at", "Fulfillment Status", "Fulfilled at"),
    *("Accepts Marketing", "Currency", "Subtotal", "Shipping", "Taxes", "Total", "Discount Code"),
    *("Discount Amount", "Shipping Method", "Created at"),
    *(f"Lineitem {part}" for part in ("quantity", "name", "price", "compare at price", "sku")),
    *(f"Lineitem {part}" for part in ("requires shipping", "taxable", "fulfillment status")),
    *(f"{kind} {part}" for kind in ("Billing", "Shipping") for part in _ADDRESS),
    *("Notes", "Note Attributes", "Cancelled at", "Payment Method", "Payment Reference", "Refunded Amount"),
    *("Vendor", "Outstanding Balance", "Employee", "Location", "Device ID", "Id", "Tags", "Risk Level"),
    *("Source", "Lineitem discount"),
    *(f"Tax {number} {part}" for number in range(1, 6) for part in ("Name", "Value")),
    *("Phone", "Receipt Number", "Duties", "Billing Province Name", "Shipping Province Name", "Payment ID"),
    *("Payment Terms Name", "Next Payment Due At", "Payment References"),
]


def _placed_at(index: int) -> datetime:
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(seconds=307 * index)


def plain_rows(index: int) -> Iterator[Row]:
    placed_at = _placed_at(index)
    yield {
        "order_id": f"BENCH-{index:07}",
        "customer_id": f"bench-{index // 2}",
        "email": f"buyer{index // 2}@example.com",
        "status": "delivered",
        "total": Decimal(f"{10 + index % 2000}.{index % 100:02}"),
        "currency": ("USD", "CNY")[index % 2],
        "placed_at": placed_at,
        "items": f"{1 + index % 3} x Desk lamp, model {index % 500}",
        "payment_ref": f"pi_{index:024x}",
        "refunded": Decimal("0.00"),
        "carrier": "UPS",
        "tracking_number": f"1Z{index:016}",
        "eta": (placed_at + timedelta(days=4)).date(),
        "delivered_at": placed_at + timedelta(days=3),
    }


def shopify_rows(index: int) -> Iterator[Row]:
    """One to three lines. As in a real export, only the first has the order's own values."""
    buyer, total, zero = index // 2, Decimal(f"{60 + index % 2000}.{index % 100:02}"), Decimal("0.00")
    placed_at, paid_at, fulfilled_at = (
        f"{_placed_at(index) + timedelta(seconds=later):%Y-%m-%d %H:%M:%S} -0500" for later in (0, 2, 90_000)
    )
    street = f"{buyer} Elm St"
    address = (f"Buyer {buyer}", street, street, "", "", "Salem", f"'{buyer % 99_999:05}", "OR", "US", "")
    order: Row = {
        "Financial Status": "paid" if index % 50 else "partially_refunded",
        "Paid at": paid_at,
        "Fulfillment Status": "fulfilled",
        "Fulfilled at": fulfilled_at,
        "Accepts Marketing": "no",
        "Currency": "USD",
        "Subtotal": total - 5,
        "Shipping": Decimal("5.00"),
        "Total": total,
        "Shipping Method": "Standard",
        "Payment Method": "Stripe",
        "Refunded Amount": zero if index % 50 else Decimal("10.00"),
        "Id": 5_000_000_000_000 + index,
        "Risk Level": "Low",
        "Source": "web",
        **dict.fromkeys(("Taxes", "Discount Amount", "Outstanding Balance"), zero),
        **dict.fromkeys(("Payment Reference", "Payment ID", "Payment References"), f"c{index:012}.1"),
        **{
            f"{kind} {part}": text
            for kind in ("Billing", "Shipping")
            for part, text in zip(_ADDRESS, address, strict=True)
        },
    }
    for line in range(1 + index % 3):
        model = (index + 7 * line) % 500
        yield (order if line == 0 else {}) | {
            "Name": f"#{1001 + index}",
            "Email": f"buyer{buyer}@example.com",
            "Created at": placed_at,
            "Lineitem quantity": 1 + line,
            "Lineitem name": f"Desk lamp {model}",
            "Lineitem price": Decimal(f"{10 + model % 40}.00"),
            "Lineitem sku": f"L-{model}",
            "Lineitem requires shipping": "true",
            "Lineitem taxable": "true",
            "Lineitem fulfillment status": "fulfilled",
            "Vendor": "Lumen",
            "Lineitem discount": zero,
        }


def write(path: Path, layout: str, count: int) -> None:
    rows_of = {"plain": plain_rows, "shopify": shopify_rows}[layout]
    header = SHOPIFY_HEADER if layout == "shopify" else list(next(plain_rows(0)))
    rows = ([row.get(name, "") for name in header] for index in range(count) for row in rows_of(index))
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerow(header)
            csv.writer(file).writerows(rows)
        return
    # Like Excel and unlike openpyxl's streaming writer, XlsxWriter keeps text in a shared table.
    with Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm", "remove_timezone": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, header)
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 0, row)
