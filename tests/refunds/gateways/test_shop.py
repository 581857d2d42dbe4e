import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import httpx2
import pytest

from support.refunds.gateways.base import BadWebhook, Declined, NoAnswer
from tests.helpers.fake_gateway import Reply
from tests.helpers.fake_shop import FakeShop

pytestmark = pytest.mark.parametrize("fake", [FakeShop], indirect=True)
MANUAL = Path(__file__).parents[3] / "docs" / "gateways.md"
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(("currency", "amount"), [("USD", "25.50"), ("JPY", "2550"), ("KWD", "2.550")])
def test_what_is_sent_even_with_no_payment_reference(fake, gateway, payout, currency, amount):
    assert gateway.accepts("")
    receipt = gateway.pay(replace(payout, currency=currency, payment_ref=""))
    assert (receipt.amount, receipt.payment_refs) == (2550, ())
    assert fake.calls[0].params == {
        "type": "refund.pay",
        "key": str(payout.key),
        "order_id": "A-1",
        "payment_ref": "",
        "amount": amount,
        "currency": currency,
    }


def test_a_signed_look_up_is_neither_a_payout_nor_a_callback(fake, gateway, payout):
    gateway.find(payout)
    headers = {name: value for name, value in fake.calls[0].headers.items() if name.startswith("webhook")}
    body = fake.calls[0].body
    with httpx2.Client(trust_env=False, headers=headers) as client:
        assert client.post(fake.url, content=body).status_code == 200
        assert client.post(fake.url, content=body.replace(b"find", b"pay")).status_code == 401
    with pytest.raises(BadWebhook, match=r"refund\.changed"):
        gateway.key_in_webhook(headers, body)


def test_a_refund_that_breaks_the_protocol_is_doubt(fake, gateway, payout):
    good = fake.describe(fake.add_refund("pi_1", 2550, payout.key))
    changes = [{"amount": 25.5}, {"amount": "25.501"}, {"currency": "usd"}, {"state": "ok"}, {"id": ""}]
    for refund in [None, *(good | change for change in changes)]:
        fake.will(Reply(200, {"refund": refund}))
        with pytest.raises(NoAnswer, match=r"could not be read \(refund"):
            gateway.pay(payout)


def test_the_shops_reason_is_made_safe_to_store(fake, gateway, payout):
    failed = fake.describe(fake.add_refund("pi_1", 2550, payout.key, "failed"))
    fake.will(Reply(200, {"refund": failed | {"problem": f"No\0\n{fake.secret} " + "x" * 999}}))
    with pytest.raises(Declined, match=r"^No whsec_\[secret\] x{182}$"):
        gateway.pay(payout)


def test_a_list_that_does_not_advance_is_doubt(fake, gateway):
    fake.chaos = lambda action: Reply(200, {"refunds": [], "next": "same"})
    with pytest.raises(NoAnswer, match="repeats"):
        list(gateway.receipts_since(LONG_AGO))


def test_the_example_in_the_manual_works(fake, gateway, payout, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHOP_REFUND_SECRET", fake.secret)
    example = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1], example)
    example["PAGE_SIZE"] = 1
    fake._read = lambda method, path, headers, body: Reply(*example["handle"](dict(headers), body))

    assert gateway.find(payout) is None
    receipt = gateway.pay(payout)
    assert receipt.state == "pending"
    assert gateway.pay(payout) == gateway.find(payout) == receipt
    second = gateway.pay(replace(payout, key=uuid4()))
    assert list(gateway.receipts_since(LONG_AGO)) == [receipt, second]
    with closing(sqlite3.connect("refunds.db")) as db, db:
        db.execute("UPDATE refunds SET state = 'paid'")
    assert gateway.find(payout).state == "paid"
    with pytest.raises(NoAnswer, match="401"):
        fake.gateway(secret="whsec_" + "A" * 32).pay(payout)
