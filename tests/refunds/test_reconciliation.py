import csv
import io
from datetime import datetime
from uuid import uuid4

import pytest
from django.core.management import CommandError, call_command
from openpyxl import load_workbook

from support.approvals.actions import Decision, decide
from support.orders.models import Order
from support.refunds import actions
from support.refunds.models import Difference, Reconciliation, Refund
from support.refunds.reconciling import stuck_refunds
from tests.helpers.desk import browser_of, settle, sweep
from tests.helpers.fake_gateway import Fault

from .ledger import ago, raise_by_hand, reasons, request, status


def compare(desk):
    browser_of(desk.olga).post("/console/ledger/compare/")
    settle()
    comparison = Reconciliation.objects.get()
    assert (comparison.problem, comparison.is_under_way) == ("", False)
    return [each.text for each in Difference.objects.all()]


def test_books_that_agree_have_no_differences_however_many_pages(desk, remote):
    remote.page_size = 1
    remote.will(None, Fault.PENDING, Fault.DECLINE)
    for number in ("ORD-1", "ORD-2", "ORD-9"):
        raise_by_hand(desk, 10, number)
    assert (compare(desk), Reconciliation.objects.get().compared) == ([], len(remote.refunds))
    assert "No differences" in browser_of(desk.remy).get("/console/ledger/").text


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda fake, row: fake.add_refund("pi_ord1", 10_00, row.pk), "has paid it more than once: $10.00"),
        (lambda fake, row: Refund.objects.update(amount=9_00), "has another amount: $10.00"),
        (lambda fake, row: Refund.objects.update(status="rejected"), "The ledger says rejected, but"),
        (lambda fake, row: setattr(fake.refunds[0], "created", 0), "has no record of it"),
        (lambda fake, row: fake.add_refund("pi_ord2", 7_00, uuid4()), "which is not in this ledger"),
        (lambda fake, row: fake.add_refund("pi_ord2", 7_00), "from outside Switchboard"),
        (
            lambda fake, row: Refund.objects.update(gateway="manual", reference="BANK"),
            "recorded as paid by hand, but",
        ),
        (lambda fake, row: Order.objects.update(total=5_00), "refunds come to $10.00 of $5.00"),
    ],
)
def test_each_kind_of_difference_is_listed(desk, stripe, spoil, said):
    spoil(stripe, raise_by_hand(desk, 10))
    (text,) = compare(desk)
    assert said in text
    assert said in browser_of(desk.olga).get("/console/ledger/").text


def test_an_outside_refund_is_no_difference_once_the_order_has_it(desk, remote):
    raise_by_hand(desk, 10)
    remote.add_refund("pi_ord1", 7_00)
    Order.objects.filter(number="ORD-1").update(refunded=10_00)
    (text,) = compare(desk)
    assert "Set the order's refunded amount to $17.00" in text
    Order.objects.filter(number="ORD-1").update(refunded=17_00)
    assert compare(desk) == []


def test_a_difference_flags_its_orders_requests_and_stays_noted(desk, stripe):
    stripe.add_refund("pi_ord1", 7_00)
    compare(desk)
    browser_of(desk.olga).post(f"/console/differences/{Difference.objects.get().pk}/noted/")
    assert reasons(request(desk, 1)) == ["The ledger and the gateway disagree about this order."]
    compare(desk)
    assert Difference.objects.get().is_noted
    stripe.add_refund("pi_ord1", 1_00)
    compare(desk)
    assert not Difference.objects.get().is_noted


def test_a_refund_whose_key_was_deleted_at_the_gateway_is_known_by_its_reference(desk, remote):
    raise_by_hand(desk, 10)
    remote.refunds[0].key = None
    assert compare(desk) == []


def test_a_refund_paid_by_hand_at_the_gateway_is_followed_there(desk, remote):
    refund, theirs = raise_by_hand(desk, 10, pay_by_hand=True), remote.add_refund("pi_ord1", 10_00)
    actions.record_payout(refund, theirs.id, by=desk.olga)
    assert compare(desk) == []
    remote.set_state(theirs, "failed")
    assert "has since failed" in compare(desk)[0]
    browser_of(desk.olga).post(f"/console/payouts/{refund.pk}/returned/")
    assert (status(refund), refund.needs_follow_up, compare(desk)) == ("failed", True, [])


def test_the_daily_comparison_makes_up_for_a_missed_webhook(desk, remote):
    refund = raise_by_hand(desk, 10)
    remote.set_state(remote.refunds[0], "failed")
    sweep()
    assert status(refund) == "paid"
    Reconciliation.objects.update(due_at=ago(seconds=1))
    sweep()
    assert (status(refund), Reconciliation.objects.get().due_at > ago(hours=-23)) == ("failed", True)


def test_a_comparison_that_fails_says_so_and_keeps_the_last_result(desk, stripe):
    stripe.add_refund("pi_ord2", 7_00)
    compare(desk)
    stripe.will(Fault.UNAVAILABLE, on="list")
    browser_of(desk.olga).post("/console/ledger/compare/")
    settle()
    page = browser_of(desk.olga).get("/console/ledger/").text
    assert "did not finish. Stripe had an error (HTTP 503)" in page
    assert "from outside Switchboard" in page


def test_a_payout_is_stuck_when_it_has_no_answer_or_is_late(desk, stripe):
    stripe.will(Fault.UNAVAILABLE, Fault.PENDING)
    unanswered, pending = raise_by_hand(desk, 1), raise_by_hand(desk, 2, "ORD-2")
    unsent = request(desk, 3, "ORD-9")
    for age, stuck in ((0, {unanswered}), (1, {unanswered, unsent}), (73, {unanswered, unsent, pending})):
        Refund.objects.update(moved_at=ago(hours=age))
        assert set(stuck_refunds()) == stuck
    page = browser_of(desk.olga).get("/console/ledger/").text
    assert all(words in page for words in ("HTTP 503", "still has it as pending", "a worker is running"))


@pytest.fixture
def exported(desk):
    old = raise_by_hand(desk, 12.5, "ORD-9")
    Refund.objects.update(created_at=ago(days=40))
    refund = request(desk, 800)
    decide(refund.approval, Decision(True, amount="300.10"), by=desk.omar)
    status(refund)
    Refund.objects.filter(pk=refund.pk).update(reason="=1+1 重复扣款\x01")
    return old, refund


def test_the_ledger_exports_as_csv_that_a_spreadsheet_shows_as_text(desk, exported):
    response = browser_of(desk.remy).get("/console/ledger/export/?format=csv")
    assert response.content.startswith(b"\xef\xbb\xbf")
    old, new = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")))
    assert (old["amount"], old["decided_by"], old["raised_by"]) == ("12.50", "(policy)", "olga")
    assert (new["amount"], new["asked"], new["decided_by"], new["status"]) == (
        "300.10",
        "800.00",
        "omar",
        "paid",
    )
    assert (new["reason"][:10], new["refund_id"]) == ("'=1+1 重复扣款", str(exported[1].pk))


def test_the_ledger_exports_as_xlsx_with_numbers_dates_and_no_formula(desk, exported):
    today = ago().date()
    response = browser_of(desk.olga).get(f"/console/ledger/export/?format=xlsx&first={today}&last={today}")
    header, row = load_workbook(io.BytesIO(response.content)).active.rows
    cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
    assert (cells["amount"].value, cells["amount"].number_format) == (300.1, "#,##0.00")
    assert (cells["reason"].data_type, cells["reason"].value[:9]) == ("s", "=1+1 重复扣款")
    assert isinstance(cells["created_at"].value, datetime)


@pytest.mark.parametrize(
    "query", ["format=pdf", "format=csv&first=soon", "format=csv&first=2026-02-01&last=2026-01-01"]
)
def test_a_bad_export_request_gets_a_message(desk, query):
    assert browser_of(desk.olga).get(f"/console/ledger/export/?{query}").status_code == 400


def test_the_command_exports_and_a_refusal_spares_the_earlier_file(exported, tmp_path, capsysbinary):
    path = tmp_path / "ledger.xlsx"
    call_command("refunds", "export", f"--output={path}")
    with pytest.raises(CommandError, match="after the last"):
        call_command("refunds", "export", f"--output={path}", "--from=2026-02-01", "--to=2026-01-01")
    assert (load_workbook(path).active.max_row, list(tmp_path.iterdir())) == (3, [path])
    call_command("refunds", "export", f"--to={ago(days=2).date()}")
    assert len(capsysbinary.readouterr().out.splitlines()) == 2
    call_command("refunds", "export", f"--from={ago(days=2).date()}", "--by-payout")
    assert len(capsysbinary.readouterr().out.splitlines()) == 3
