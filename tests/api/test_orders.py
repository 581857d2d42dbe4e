from concurrent.futures import ThreadPoolExecutor, wait
from urllib.parse import quote

import pytest
from django.db import connection

from support.accounts.actions import create_api_key
from support.orders import pushed
from support.orders.models import Order
from support.orders.storing import writing_orders
from tests.helpers.clients import Api
from tests.helpers.desk import everything_stored
from tests.helpers.races import race
from tests.orders.files import ORDER


@pytest.fixture
def shop(transactional_db, live_url):
    return Api(live_url, create_api_key("shop", ["shop"]))


def put(api, body, order_id="A-1"):
    return api.request("PUT", f"/orders/{quote(order_id, safe='')}", body)


def test_put_adds_an_order_then_changes_only_what_is_sent(shop):
    number = "#2024/7"
    details = {"order_id": number, "refunded": "9.9", "items": "'=Lamp\n4111111111111111", "carrier": "UPS"}
    status, order = put(shop, ORDER | details, number)
    assert (status, order["order_id"], order["refunded"], order["eta"]) == (201, number, "9.90", None)
    assert (order["placed_at"], order["items"]) == ("2024-03-25T14:30:00Z", "'=Lamp\n[card ••••1111]")
    changed = order | {"status": "shipped", "carrier": ""}
    assert put(shop, {"status": "shipped", "carrier": None}, number) == (200, changed)
    assert shop.get("/orders/%232024/7") == (200, changed)
    assert put(shop, changed, number) == (200, changed)


def test_a_batch_is_stored_whole_or_not_at_all(shop):
    orders = [ORDER | {"order_id": f"A-{n}"} for n in range(3)]
    assert shop.post("/orders", {"orders": orders[:2]})[1] == {"created": 2, "updated": 0, "unchanged": 0}
    before = everything_stored()
    assert shop.post("/orders", {"orders": [orders[2], {"order_id": "A-0", "refunded": "50"}]})[0] == 422
    assert everything_stored() == before
    orders[0] = {"order_id": "A-0", "refunded": "5"}
    assert shop.post("/orders", {"orders": orders})[1] == {"created": 1, "updated": 1, "unchanged": 1}


def test_a_bad_request_is_refused_with_its_cause(shop):
    put(shop, ORDER | {"refunded": "10"})
    before = everything_stored()
    changes = {
        "total: Input should be a valid string": {"total": 49.9},
        "total: String should match": {"total": "1,234"},
        "Order “A-1”: total “1.234” cannot be used": {"total": "1.234"},
        "Order “A-1”: total is empty": {"total": None},
        "Order “A-1”: status “lost” must be": {"status": "lost"},
        "holds a line break or another control": {"carrier": "a\0"},
        "carrier: Input should be a valid string": {"carrier": "a\ud800"},
        "refund: Extra inputs": {"refund": "1"},
        "changes its currency, so it also needs total": {"currency": "EUR"},
        "Give refunded too": {"currency": "EUR", "total": "50"},
        "$10.00 refunded of a total of $5.00": {"total": "5"},
        "not the one in the path": {"order_id": "A-2"},
    }
    batches = {
        "Order “B” is new, so it also needs customer_id, status, total": [{"order_id": "B"}],
        "Order 2 of the batch needs an order_id": [ORDER, {}],
        "more than once": [ORDER, ORDER],
        "orders.1.total:": [ORDER, {"total": 1}],
        "at most 1000 items": [{}] * 1001,
    }
    answers = {cause: put(shop, change) for cause, change in changes.items()}
    answers |= {cause: shop.post("/orders", {"orders": orders}) for cause, orders in batches.items()}
    for cause, (status, answer) in answers.items():
        assert status == 422, cause
        assert cause in answer["detail"]
    assert everything_stored() == before


def test_who_may_read_and_write(shop, live_url):
    put(shop, ORDER)
    operator, editor = (Api(live_url, create_api_key(role, [role])) for role in ("operator", "editor"))
    assert [api.get("/orders/A-1")[0] for api in (operator, editor)] == [200, 403]
    assert [put(operator, {})[0], operator.post("/orders", {"orders": [ORDER]})[0]] == [403, 403]
    assert shop.get("/orders/A-2")[0] == 404


def test_two_calls_that_bring_the_same_new_order_lose_nothing(transactional_db):
    calls = [
        lambda extra=extra: pushed.upsert_orders([ORDER | extra])
        for extra in ({"refunded": "5"}, {"carrier": "UPS"})
    ]
    summaries, _ = race(calls, pause_after="support.orders.changes.stored_orders")
    assert sorted(summary.created for summary in summaries) == [0, 1]
    assert Order.objects.values_list("refunded", "carrier").get() == (500, "UPS")


def test_a_call_during_an_import_waits_on_sqlite_and_is_turned_away_on_postgresql(shop, monkeypatch):
    monkeypatch.setattr(pushed, "WAIT_MS", 20)
    with ThreadPoolExecutor(1) as elsewhere, writing_orders():
        call = elsewhere.submit(put, shop, ORDER)
        wait([call], timeout=0.2 if connection.vendor == "sqlite" else 10)
    assert (call.result()[0], Order.objects.count()) == (
        (201, 1) if connection.vendor == "sqlite" else (409, 0)
    )
