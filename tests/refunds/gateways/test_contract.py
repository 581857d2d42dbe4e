"""What the ledger may expect of every remote gateway."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from uuid import uuid4

import pytest

from support.refunds.gateways.base import BadWebhook, Declined, NoAnswer
from tests.helpers.fake_gateway import Fault, Reply
from tests.helpers.services import eventually

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def paid(fake):
    return [(refund.key, refund.amount) for refund in fake.refunds if refund.state == "paid"]


def test_a_payout_is_paid_once_and_then_found(fake, gateway, payout):
    assert gateway.find(payout) is None
    receipt = gateway.pay(payout)
    assert (receipt.state, receipt.amount, receipt.currency, receipt.problem) == ("paid", 2550, "USD", "")
    assert (receipt.key, receipt.reference) == (payout.key, fake.refunds[0].id)
    assert "pi_1" in receipt.payment_refs
    assert gateway.pay(payout) == gateway.find(payout) == receipt
    assert gateway.find(replace(payout, key=uuid4())) is None
    assert paid(fake) == [(payout.key, 2550)]


def test_once_keys_are_forgotten_only_a_look_up_prevents_a_double(fake, gateway, payout):
    receipt = gateway.pay(payout)
    fake.forget_keys()
    assert gateway.find(payout) == receipt
    gateway.pay(payout)
    assert len(paid(fake)) == 2


def test_a_refund_can_be_pending_then_paid_then_failed(fake, gateway, payout):
    fake.will(Fault.PENDING)
    receipt = gateway.pay(payout)
    assert receipt.state == "pending"
    for state in ("pending", "paid", "failed"):
        fake.set_state(fake.refunds[0], state)
        for asked in (payout, replace(payout, reference=receipt.reference)):
            found = gateway.find(asked)
            assert (found.state, bool(found.problem)) == (state, state == "failed")


@pytest.mark.parametrize(
    ("fault", "change"), [(Fault.DECLINE, {}), (None, {"amount": 10001}), (None, {"currency": "EUR"})]
)
def test_a_refusal_is_declined_and_stays_so(fake, gateway, payout, fault, change):
    fake.will(fault)
    for _ in range(2):
        with pytest.raises(Declined, match=r"\w+ \w+"):
            gateway.pay(replace(payout, **change))
    assert paid(fake) == []


@pytest.mark.parametrize(
    ("fault", "has_acted"),
    [
        (Fault.HANG, False),
        (Fault.ERROR_BEFORE, False),
        (Fault.UNAVAILABLE, False),
        (Fault.RATE_LIMIT, False),
        (Fault.IN_FLIGHT, False),
        (Fault.ACT_THEN_HANG, True),
        (Fault.ACT_THEN_DROP, True),
        (Fault.ACT_THEN_TRICKLE, True),
        (Fault.ERROR_AFTER, True),
    ],
)
def test_doubt_is_quick_is_not_retried_and_is_settled_by_a_look_up(fake, gateway, payout, fault, has_acted):
    gateway.find(payout)  # The library's first call is slow with imports.
    fake.will(fault)
    start = time.monotonic()
    with pytest.raises(NoAnswer):
        fake.gateway(timeout=0.3).pay(payout)
    assert time.monotonic() - start < 1.5
    assert [call.action for call in fake.calls].count("pay") == 1
    assert (gateway.find(payout) is not None) == bool(paid(fake)) == has_acted


def test_a_second_attempt_while_the_first_is_in_flight_pays_nothing(fake, gateway, payout):
    fake.will(Fault.HANG_THEN_ACT)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(gateway.pay, payout)
        eventually(lambda: any(call.action == "pay" for call in fake.calls))
        with pytest.raises(NoAnswer, match=r"still working|409"):
            gateway.pay(payout)
        fake.release()
        assert first.result().state == "paid"
    assert len(paid(fake)) == 1


def test_many_threads_share_one_gateway(fake, gateway, payout):
    payouts = [replace(payout, key=uuid4(), amount=amount) for amount in range(1, 33)]
    with ThreadPoolExecutor(16) as pool:
        receipts = list(pool.map(gateway.pay, payouts))
    expected = [(each.key, each.amount) for each in payouts]
    assert [(receipt.key, receipt.amount) for receipt in receipts] == expected
    assert sorted(paid(fake)) == sorted(expected)


def test_a_strange_answer_is_never_a_refusal_nor_an_absence(fake, gateway, payout):
    bodies = [b"", b"<html>", b"\xff", b"[" * 5000, {}, [], None, {"error": "no"}, {"error": {}}]
    replies = [Reply(status, body) for status in (200, 400, 404) for body in bodies]
    calls = {
        "pay": lambda: gateway.pay(payout),
        "find": lambda: gateway.find(payout),
        "list": lambda: list(gateway.receipts_since(LONG_AGO)),
    }
    for action, call in calls.items():
        for reply in replies:
            fake.will(reply, on=action)
            with pytest.raises(NoAnswer):
                call()


def test_a_redirect_is_not_followed(fake, gateway, payout):
    fake.will(Reply(307, headers={"Location": fake.url + ("" if fake.path else "/v1/refunds")}))
    with pytest.raises(NoAnswer, match="307"):
        gateway.pay(payout)
    assert fake.refunds == []


def test_an_answer_is_bounded_in_size(fake, gateway, payout):
    fake.will(Reply(200, b" " * (2**20 + 1)))
    with pytest.raises(NoAnswer, match="1 MB"):
        gateway.pay(payout)


@pytest.mark.parametrize("change", [{"amount": 2551}, {"currency": "EUR"}, {"key": uuid4()}, {"key": None}])
def test_an_answer_about_something_else_is_doubt(fake, gateway, payout, change):
    other = {"amount": 2550, "currency": "USD", "key": payout.key} | change
    fake.add_payment("pi_2", 10000, other["currency"])
    described = fake.describe(fake.add_refund("pi_2", other["amount"], other["key"]))
    reply = Reply(200, {"refund": described} if fake.path else described)
    fake.will(reply)
    fake.will(reply, on="find")
    with pytest.raises(NoAnswer, match=r"Check .* there"):
        gateway.pay(payout)
    with pytest.raises(NoAnswer, match=r"Check .* there"):
        gateway.find(replace(payout, reference="re_ours"))


def test_wrong_settings_are_doubt_with_advice_and_no_secret(fake, payout):
    secret = "whsec_" + "Wron" * 8
    for gateway, advice in [
        (fake.gateway(secret=secret), "STRIPE_SECRET_KEY|SHOP_REFUND_SECRET"),
        (fake.gateway(url=f"{fake.url}/Wron"), "STRIPE_API_BASE|SHOP_REFUND_URL"),
        (fake.gateway(url="Wron"), "settings"),
    ]:
        for call in (gateway.pay, gateway.find):
            with pytest.raises(NoAnswer, match=advice) as caught:
                call(payout)
            assert "Wron" not in str(caught.value)


def test_a_refund_that_the_gateway_once_named_is_never_absent(gateway, payout):
    with pytest.raises(NoAnswer):
        gateway.find(replace(payout, reference="re_lost"))


def test_loopback_is_not_sent_to_a_proxy(fake, payout, monkeypatch):
    monkeypatch.setenv("http_proxy", fake.url)
    monkeypatch.setenv("no_proxy", "")
    fake._read = lambda method, path, *rest: Reply(502 if path.startswith("http") else 418)
    with pytest.raises(NoAnswer, match="418"):
        fake.gateway().pay(payout)


def test_the_list_has_every_page_and_refunds_made_outside(fake, gateway, payout):
    fake.page_size = 2
    fake.add_refund("pi_1", 99, age=7200)
    for amount in range(1, 5):
        fake.add_refund("pi_1", amount, age=60)
    gateway.pay(payout)
    start = datetime.now(timezone(timedelta(hours=8))) - timedelta(hours=1)
    listed = sorted((receipt.amount, receipt.key) for receipt in gateway.receipts_since(start))
    assert listed == [(1, None), (2, None), (3, None), (4, None), (2550, payout.key)]
    fake.will(None, Fault.UNAVAILABLE, on="list")
    with pytest.raises(NoAnswer):
        list(gateway.receipts_since(start))


def test_a_webhook_names_our_refund_only(fake, gateway, payout):
    assert gateway.key_in_webhook(*fake.webhook(fake.add_refund("pi_1", 1, payout.key))) == payout.key
    assert gateway.key_in_webhook(*fake.webhook(fake.add_refund("pi_1", 1))) is None


def test_a_webhook_must_be_signed_fresh_and_readable(fake, gateway, payout):
    refund = fake.add_refund("pi_1", 1, payout.key)
    headers, body = fake.webhook(refund)
    for bad in [
        ({}, body),
        (headers, body + b" "),
        ({name: value + "é" for name, value in headers.items()}, body),
        (dict.fromkeys(headers, "t"), body),
        fake.webhook(refund, age=400),
        *(fake.sign(junk) for junk in (b"", b"\xff", b"[]", b"{}")),
    ]:
        with pytest.raises(BadWebhook):
            gateway.key_in_webhook(*bad)
