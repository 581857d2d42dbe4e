from datetime import UTC, datetime

import pytest

from support.conversations.models import Customer
from support.orders.models import Order
from support.refunds.balance import refundable

from .files import as_csv, as_xlsx, further_line, orders_csv, shopify_csv, shopify_rows

MUG = further_line("#1", "Mug,\nlarge")
DETAILS = {"Payment Reference": "c1.1", "Billing Name": "Cleo Park", "Refunded Amount": "0.00"}
HEADER, *BODY = TABLE = shopify_rows(DETAILS, MUG)
NUMBERS = {"50.00": 50, "20.00": 20.0, "2": 2, "1": 1}
SAVED = {
    "as exported": as_csv(TABLE),
    "decimal commas": as_csv(TABLE, delimiter=";").replace(b".00", b",00"),
    "title and capitals": as_csv([["Orders"], [], [name.upper() for name in HEADER], BODY[0], [], BODY[1]]),
    "xlsx": as_xlsx([[NUMBERS.get(cell, cell) for cell in row] for row in TABLE]),
    "pasted twice": as_csv(TABLE + BODY),
    "filled down": as_csv([HEADER, BODY[0], BODY[0][:6] + BODY[1][6:]]),
}


@pytest.mark.parametrize("form", SAVED)
def test_an_orders_rows_make_one_order(run_import, form):
    assert run_import(SAVED[form]) == "Orders: 1 created, 0 updated.\n"
    order = Order.objects.get()
    assert (order.number, order.status, order.total, order.payment_ref) == ("#1", "paid", 5000, "c1.1")
    assert order.placed_at == datetime(2024, 3, 25, 14, 30, tzinfo=UTC)
    assert order.items == "2 × Lamp (LAMP) at 20.00\n1 × Mug, large"
    assert (order.customer.external_id, order.customer.name) == ("cleo@example.com", "Cleo Park")
    assert run_import(SAVED["as exported"]) == "Orders: 0 created, 0 updated, 1 unchanged.\n"


def test_sorted_rows_find_their_order(imported):
    assert imported(shopify_csv(MUG, {}, {"Name": "#1", "Total": "7"}), "total") == [700, 5000]


def test_a_card_in_a_line_is_masked_but_its_barcode_is_not(imported):
    line = {"Lineitem name": "4111111111111111", "Lineitem sku": "4222222222222"}
    assert imported(shopify_csv(line), "items") == ["2 × [card ••••1111] (4222222222222) at 20.00"]


def test_statuses(imported):
    when = "2024-03-26 10:00:00 -0500"
    orders = [
        *({"Fulfillment Status": word} for word in ("unfulfilled", "partial", "Fulfilled", "restocked")),
        {"Fulfilled at": when},
        {"Fulfillment Status": "fulfilled", "Cancelled at": when},
    ]
    expected = ["paid", "paid", "shipped", "cancelled", "shipped", "cancelled"]
    assert imported(shopify_csv(*orders), "status") == expected


def test_the_amount_refunded_counts_whatever_the_status_says(imported):
    statuses = ("paid", "Partially refunded", "refunded")
    orders = ({"Financial Status": status, "Refunded Amount": "10"} for status in statuses)
    assert imported(shopify_csv(*orders), "refunded") == [1000, 1000, 5000]


def test_without_amounts_refunded_means_all_and_the_rest_is_in_doubt(run_import):
    assert "no Refunded Amount column" in run_import(shopify_csv({"Financial Status": "refunded"}))
    assert Order.objects.get().refunded == 5000


def test_a_list_of_payments_gives_a_reference_only_if_it_has_one(imported):
    orders = ({"Payment References": listed} for listed in ("a1", "a2 + a3"))
    assert imported(shopify_csv(*orders), "payment_ref") == ["a1", ""]


def test_unpaid_orders_are_left_out(run_import):
    unpaid = ("pending", "pending", "authorized", "voided", "expired", "partially_paid")
    orders = ({"Financial Status": status, "Email": "nick@example.com"} for status in unpaid)
    output = run_import(shopify_csv({}, *orders))
    assert "1 created, 0 updated, 6 left out" in output
    assert "not paid: 1 authorized, 1 expired, 1 partially_paid, 2 pending, 1 voided." in output
    assert Order.objects.count() == Customer.objects.count() == 1


def test_a_stored_order_cannot_be_refunded_while_it_is_unpaid(run_import):
    run_import(shopify_csv({"Refunded Amount": "10"}))
    assert "not paid according to this file: 1." in run_import(shopify_csv({"Financial Status": "voided"}))
    assert refundable(Order.objects.get(), []) == 0
    run_import(shopify_csv({}))
    assert refundable(Order.objects.get(), []) == 4000


def test_an_export_keeps_what_it_cannot_know(run_import):
    known = {"status": "delivered", "refunded": "5", "payment_ref": "pi_1", "tracking_number": "1Z"}
    run_import(
        orders_csv(known | {"order_id": "#1", "placed_at": "2024-03-25", "delivered_at": "2024-04-01"})
    )
    before = Order.objects.values().get()
    older = {
        "Email": "",
        "Fulfillment Status": "fulfilled",
        "Refunded Amount": "0",
        "Payment Reference": "c1",
    }
    run_import(shopify_csv(older))
    after = Order.objects.values().get()
    assert {name for name in after if after[name] != before[name]} == {"total", "placed_at", "items"}
    assert Customer.objects.count() == 1


def test_a_later_export_brings_refunds_and_a_corrected_address(run_import):
    run_import(shopify_csv({}))
    run_import(
        shopify_csv({"Email": "new@example.com", "Refunded Amount": "9", "Cancelled at": "2024-04-01"})
    )
    stored = Order.objects.values_list("email", "customer__external_id", "refunded", "status").get()
    assert stored == ("new@example.com", "cleo@example.com", 900, "cancelled")


def test_customers_are_matched_only_where_that_is_certain(imported):
    known = {"c-1": "CLEO@example.com", None: "nick@example.com", "t-1": "twin@example.com", "c-2": ""}
    for external_id, email in (known | {"t-2": "Twin@example.com"}).items():
        Customer.objects.create(external_id=external_id, email=email)
    emails = ("Cleo@example.com", "Nick@example.com", "twin@example.com", "", "")
    owners = imported(shopify_csv(*({"Email": email} for email in emails)), "customer__external_id")
    assert owners == ["c-1", "nick@example.com", "twin@example.com", "shopify:#4", "shopify:#5"]


@pytest.mark.parametrize(
    "other",
    [
        {"Created at": "2025-01-01"},
        {"Created at": "2024-03-25 11:00:00 -0500", "Email": "nick@example.com"},
        {"Currency": "EUR"},
        {"Created at": "2025-01-01", "Financial Status": "pending"},
    ],
)
def test_another_order_under_the_same_number_is_refused(run_import, refusal, other):
    run_import(shopify_csv({}))
    expected = "Row 2: “#1” is already the number of another order: $50.00, placed on 2024-03-25 by Cleo@"
    assert expected in refusal(shopify_csv(other))


REFUSED = {
    "The header lacks Email, Total, Currency, Created at.": b"Name,Financial Status\n#1,paid\n",
    "Row 3: Refunded Amount gives no amount": shopify_csv({}, {"Financial Status": "partially_refunded"}),
    "Row 2: Financial Status “lost” must be one of": shopify_csv({"Financial Status": "lost"}),
    "Row 4: Currency is empty. Fill it in, or delete the row": as_csv([*TABLE, ["Sum", "", "", "", "50"]]),
    "Row 3: Total is empty": shopify_csv({}, {"Total": ""}),
    "Row 3: Total “abc” is not an amount": shopify_csv(MUG, {"Name": "#1", "Total": "abc"}),
    "Rows 2 and 3 both hold order “#1”, but differ in Total": shopify_csv({}, {"Name": "#1", "Total": "1"}),
    "Row 2: Lineitem quantity “two” is not a whole number": shopify_csv({"Lineitem quantity": "two"}),
    "Row 2: Order “#1” would have $60.00 refunded": shopify_csv({"Refunded Amount": "60"}),
    "Row 2: Created at “01/02/2024” could be": shopify_csv({"Created at": "01/02/2024"}),
}


@pytest.mark.parametrize("expected", REFUSED)
def test_a_fault_is_named_with_its_row(refusal, expected):
    assert expected in refusal(REFUSED[expected])
