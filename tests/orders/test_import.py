from datetime import UTC, date, datetime

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from support.accounts.models import AuditEntry
from support.conversations.models import Customer
from support.orders.models import Order
from tests.helpers.desk import everything_stored

from .files import orders_csv

CARD = "4111111111111111"
DETAILS = {
    "items": "Lamp, 台灯",
    "payment_ref": "pi_1",
    "refunded": "10",
    "carrier": "UPS",
    "tracking_number": "0012",
    "eta": "2024-04-02",
    "delivered_at": "2024-04-01T10:00:00+02:00",
}


def test_every_column_is_stored(run_import):
    assert run_import(orders_csv(DETAILS)) == "Orders: 1 created, 0 updated.\n"
    order, customer = Order.objects.get(), Customer.objects.get()
    assert (customer.external_id, customer.email) == ("cleo", "cleo@example.com")
    assert Order.objects.values().get() == {
        "id": order.pk,
        "number": "A-1",
        "customer_id": customer.pk,
        "email": "cleo@example.com",
        "status": "paid",
        "currency": "USD",
        "total": 4990,
        "refunded": 1000,
        "placed_at": datetime(2024, 3, 25, 14, 30, tzinfo=UTC),
        "items": "Lamp, 台灯",
        "payment_ref": "pi_1",
        "carrier": "UPS",
        "tracking_number": "0012",
        "eta": date(2024, 4, 2),
        "delivered_at": datetime(2024, 4, 1, 8, tzinfo=UTC),
    }


def test_a_second_import_updates_and_leaves_absent_columns_alone(run_import):
    run_import(orders_csv(DETAILS))
    before = Order.objects.values().get()
    assert run_import(orders_csv({"status": "Canceled"}, {})) == "Orders: 1 created, 1 updated.\n"
    assert Order.objects.values().get(number="A-1") == before | {"status": "cancelled"}
    assert Customer.objects.count() == 1


def test_the_same_file_again_changes_nothing_and_each_import_is_audited(run_import):
    run_import(orders_csv(DETAILS))
    assert run_import(orders_csv(DETAILS)) == "Orders: 0 created, 0 updated, 1 unchanged.\n"
    assert list(AuditEntry.objects.order_by("pk").values_list("action", "details")) == [
        ("orders.imported", {"file": "orders.csv", "orders": "1 created, 0 updated"}),
        ("orders.imported", {"file": "orders.csv", "orders": "0 created, 0 updated, 1 unchanged"}),
    ]


def test_a_dry_run_shows_what_would_change_and_stores_nothing(run_import):
    run_import(orders_csv(DETAILS))
    before = everything_stored()
    changes = {"status": "shipped"}, {"currency": "JPY", "total": "500", "customer_id": "nick"}
    assert run_import(orders_csv(*changes), "--dry-run").splitlines() == [
        "The file is in the plain layout. Nothing was stored.",
        "Orders, if it is imported: 1 created, 1 updated.",
        "In JPY: 1 for ¥500, of which the shop has refunded ¥0.",
        "In USD: 1 for $49.90, of which the shop has refunded $10.00.",
        "Order | Customer | Status | Total | Refunded | Placed | Items",
        "A-1 | cleo | shipped | $49.90 | $10.00 | 25 Mar 2024 14:30 UTC | Lamp, 台灯",
        "A-2 | nick | paid | ¥500 | ¥0 | 25 Mar 2024 14:30 UTC | ",
    ]
    with pytest.raises(CommandError, match="Row 2: Order “A-1” would have"):
        run_import(orders_csv({"total": "5"}), "--dry-run")
    assert everything_stored() == before


def test_an_empty_cell_clears_the_stored_value(run_import):
    run_import(orders_csv(DETAILS))
    run_import(orders_csv({"carrier": "", "refunded": "", "eta": ""}))
    assert Order.objects.values_list("carrier", "refunded", "eta").get() == ("", 0, None)


def test_known_customers_are_kept_and_new_ones_need_no_email(run_import):
    Customer.objects.create(external_id="cleo", name="Cleo", email="own@example.com")
    run_import(orders_csv({}, {"customer_id": "nick", "email": ""}))
    owners = Order.objects.order_by("number").values_list("customer__name", "customer__email")
    assert list(owners) == [("Cleo", "own@example.com"), ("", "")]


def test_a_repeated_order_counts_once_unless_its_rows_differ(run_import, refusal):
    assert "1 created" in run_import(orders_csv({}, {"order_id": "A-1", "total": "49.9"}))
    message = refusal(orders_csv({}, {"order_id": "A-1", "total": "50"}))
    assert "Rows 2 and 3 both hold order “A-1”, but differ in total" in message


def test_items_are_masked_but_references_are_not(run_import):
    run_import(orders_csv({"items": f"paid with {CARD}"}))
    assert Order.objects.get().items == "paid with [card ••••1111]"
    fields = ("order_id", "tracking_number", "payment_ref", "items")
    run_import(orders_csv(dict.fromkeys(fields, CARD)))
    assert Order.objects.values_list(*fields[1:]).get(number=CARD) == (CARD, CARD, CARD)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"order_id": ""}, "Row 3: order_id is empty"),
        ({"order_id": "1.23457E+11"}, "Row 3: order_id “1.23457E+11” was changed by a spreadsheet"),
        ({"order_id": "x" * 101}, "…” is too long. Shorten it to 100 characters"),
        ({"customer_id": "a\0b"}, "Row 3: customer_id “a b” holds a line break or another control"),
        ({"email": "n/a"}, "Row 3: email “n/a” is not an email address"),
        ({"status": "lost"}, "Row 3: status “lost” must be one of paid, shipped, delivered, cancelled"),
        ({"currency": "$"}, "Row 3: currency “$” must be a currency code"),
        ({"refunded": "50"}, "Row 3: Order “A-2” would have $50.00 refunded of a total of $49.90"),
    ],
)
def test_one_bad_value_refuses_the_file(refusal, change, expected):
    assert expected in refusal(orders_csv({}, change))


def test_a_column_of_faults_lists_the_first_ten(refusal):
    assert refusal(orders_csv(*[{"status": "lost"}] * 50)).count("“lost”") == 10


def test_a_late_refusal_undoes_earlier_batches(refusal, monkeypatch):
    monkeypatch.setattr("support.orders.storing.BATCH", 1)
    assert "Order “A-3”" in refusal(orders_csv({}, {}, {"refunded": "99"}))


def test_a_kept_refunded_amount_must_still_make_sense(run_import, refusal):
    run_import(orders_csv({"refunded": "10"}))
    assert "stored in USD. Give refunded too" in refusal(orders_csv({"currency": "EUR"}))
    assert "$10.00 refunded of a total of $5.00" in refusal(orders_csv({"total": "5"}))


def test_a_missing_file_is_named(db):
    with pytest.raises(CommandError, match=r"nowhere\.csv cannot be read: No such file"):
        call_command("orders", "import", "nowhere.csv")


@pytest.mark.parametrize(("count", "queries"), [(1, 7), (1000, 7), (1001, 11)])
def test_queries_grow_by_the_batch(run_import, django_assert_num_queries, count, queries):
    content = orders_csv(*({"customer_id": f"c{n}"} for n in range(count)))
    # Two for the transaction, one for the audit log, four a batch, and PostgreSQL's lock.
    with django_assert_num_queries(queries + (connection.vendor == "postgresql")):
        run_import(content)
    assert Order.objects.count() == Customer.objects.count() == count


def test_progress_and_ignored_columns_go_to_standard_error(run_import, capsys, monkeypatch):
    for name in ("core.table.PROGRESS_EVERY", "orders.storing.PROGRESS_EVERY", "orders.storing.BATCH"):
        monkeypatch.setattr(f"support.{name}", 2)
    assert run_import(orders_csv({"Tracking no": "1"}, {}, {})) == "Orders: 3 created, 0 updated.\n"
    assert capsys.readouterr().err.splitlines() == [
        "Read 2 rows",
        "Wrote 2 of 3 orders",
        "Ignored unknown columns: “Tracking no”.",
    ]


def test_what_was_refunded_is_never_ignored_under_another_heading(imported, refusal):
    assert imported(orders_csv({"Refunded Amount": "10"}), "refunded") == [10_00]
    assert "The column “Refunds” may say what has been refunded" in refusal(orders_csv({"Refunds": "20"}))


def test_a_file_that_lowers_what_was_refunded_is_warned_of(run_import, capsys):
    run_import(orders_csv({"refunded": "10"}))
    assert (
        "Less refunded than is stored: 1."
        in run_import(orders_csv({"refunded": ""}), "--dry-run") + capsys.readouterr().err
    )
