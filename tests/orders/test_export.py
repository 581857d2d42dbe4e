import csv
import io

import pytest
from django.core.management import call_command

from support.orders.models import Order

from .files import orders_csv


def export():
    call_command("orders", "export", stdout=(output := io.StringIO()))
    return output.getvalue()


def test_the_export_has_every_column_and_takes_one_query(run_import, django_assert_num_queries):
    run_import(orders_csv({"items": "Lamp, blue", "eta": "2024-04-02"}, {"total": "1200", "currency": "JPY"}))
    with django_assert_num_queries(1):
        lines = export().splitlines()
    assert lines == [
        "order_id,customer_id,email,status,total,currency,placed_at,"
        "items,payment_ref,refunded,carrier,tracking_number,eta,delivered_at",
        'A-1,cleo,cleo@example.com,paid,49.90,USD,2024-03-25T14:30:00+00:00,"Lamp, blue",,0.00,,,2024-04-02,',
        "A-2,cleo,cleo@example.com,paid,1200,JPY,2024-03-25T14:30:00+00:00,,,0,,,,",
    ]


@pytest.mark.parametrize(
    "text", ["=1+1", "@a|b", "+a\\|b", "-x", "%", "|", "'|", "\\|", "'=a\\|b", "''+1", "'tis", 'a"b']
)
def test_an_export_holds_no_formula_and_imports_to_the_same_orders(run_import, text):
    run_import(
        orders_csv({"total": "1.234", "currency": "KWD", "delivered_at": "2024-04-01 10:00:00.123456"})
    )
    Order.objects.update(number=text, items=f"{text}\n台灯", carrier=text, tracking_number=text)
    before = Order.objects.values().get()
    exported = export()
    assert [
        cell for row in csv.reader(io.StringIO(exported)) for cell in row if cell[:1] in set("=+-@")
    ] == []
    Order.objects.all().delete()
    run_import(exported.encode())
    assert Order.objects.values().get() | {"id": before["id"]} == before
