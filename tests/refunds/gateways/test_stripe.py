import json
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from support.core.money import to_minor
from support.refunds.gateways.base import BadWebhook, Declined, NoAnswer
from tests.helpers.fake_gateway import Fault, Reply
from tests.helpers.fake_stripe import FakeStripe, error

pytestmark = pytest.mark.parametrize("fake", [FakeStripe], indirect=True)


def test_it_accepts_only_stripe_payments(gateway):
    refs = ["pi_1", "ch_1", "py_1", "", "pi_", "cs_1", "re_1", "PAY-1", "pi_1/x", "pi_1\n"]
    assert [ref for ref in refs if gateway.accepts(ref)] == ["pi_1", "ch_1", "py_1"]


@pytest.mark.parametrize(
    ("ref", "field", "refs"),
    [
        ("pi_1", "payment_intent", ("pi_1", "ch_1")),
        ("ch_1", "charge", ("pi_1", "ch_1")),
        ("py_2", "charge", ("py_2",)),
    ],
)
def test_what_is_sent(fake, gateway, payout, ref, field, refs):
    fake.add_payment("py_2", 10000)
    payout, key = replace(payout, payment_ref=ref), str(payout.key)
    assert gateway.pay(payout).payment_refs == refs
    call = fake.calls[-1]
    assert call.params == {field: ref, "amount": "2550", "metadata[switchboard_key]": key}
    assert call.headers["Idempotency-Key"] == key
    assert "X-Stripe-Client-Telemetry" not in call.headers
    assert not json.loads(call.headers["X-Stripe-Client-User-Agent"]).keys() & {"platform", "telemetry_id"}
    assert gateway.find(payout).state == "paid"


def test_five_of_each_currency_is_five_at_stripe(fake, gateway, payout):
    on_the_wire = {"5": "JPY KRW MGA", "500": "USD ISK UGX HUF TWD IDR COP ALL LAK", "5000": "KWD BHD"}
    for sent, currencies in on_the_wire.items():
        for currency in currencies.split():
            five = to_minor("5", currency)
            fake.forget_keys()
            fake.add_payment("pi_2", five * 1000, currency)
            receipt = gateway.pay(replace(payout, payment_ref="pi_2", amount=five, currency=currency))
            assert (fake.calls[-1].params["amount"], receipt.amount) == (sent, five), currency


def test_an_amount_finer_than_stripes_unit_is_not_rounded(fake, gateway, payout):
    fake.add_payment("pi_2", 10000, "LYD")
    with pytest.raises(Declined, match="fraction"):
        gateway.pay(replace(payout, payment_ref="pi_2", amount=1001, currency="LYD"))
    assert fake.refunds == []


def test_an_outside_refund_finer_than_our_unit_is_rounded_up(fake, gateway):
    fake.add_payment("pi_2", to_minor("100", "IDR"), "IDR")
    fake.add_refund("pi_2", Decimal("10.45"))
    assert [receipt.amount for receipt in gateway.receipts_since(datetime(2020, 1, 1, tzinfo=UTC))] == [11]


@pytest.mark.parametrize(("status", "state"), [("requires_action", "pending"), ("canceled", "failed")])
def test_the_rarer_statuses(fake, gateway, payout, status, state):
    fake.add_refund("pi_1", 2550, payout.key, status)
    assert gateway.find(payout).state == state


def test_which_errors_are_refusals(fake, gateway, payout):
    for reply, outcome in [
        (error(400, "No", code="charge_already_refunded"), Declined),
        (error(400, f"No, {fake.secret_key}"), Declined),
        (error(402, "No", type="card_error", code="card_declined"), Declined),
        (error(400, "No", code="rate_limit"), NoAnswer),
        (error(400, "No", code="livemode_mismatch"), NoAnswer),
        (error(400, "No", code="resource_missing"), NoAnswer),
        (error(400, "No", code="not_invented_yet"), NoAnswer),
        (error(400, "No", type="api_error"), NoAnswer),
        (error(403, f"No, {fake.secret_key}"), NoAnswer),
        (error(404, "No"), NoAnswer),
        (error(424, "No"), NoAnswer),
        (Reply(402, {"error": {"message": "A proxy wants paying"}}), NoAnswer),
    ]:
        fake.will(reply)
        with pytest.raises(outcome) as caught:
            gateway.pay(payout)
        assert fake.secret_key not in str(caught.value)


def test_an_error_in_reading_the_payment_is_no_refusal(fake, gateway, payout):
    fake.will(error(400, "No"), on="payment")
    with pytest.raises(NoAnswer):
        gateway.pay(payout)


def test_a_key_used_with_other_details_is_doubt(gateway, payout):
    gateway.pay(payout)
    with pytest.raises(NoAnswer, match="other details"):
        gateway.pay(replace(payout, amount=1))


def test_a_saved_500_is_replayed_until_the_key_is_forgotten(fake, gateway, payout):
    fake.will(Fault.ERROR_BEFORE)
    for _ in range(2):
        with pytest.raises(NoAnswer, match="500"):
            gateway.pay(payout)
    fake.forget_keys()
    assert gateway.pay(payout).state == "paid"


def test_a_payment_in_another_account_is_not_refunded_and_is_doubt_in_a_look_up(gateway, payout):
    for call, outcome in ((gateway.pay, Declined), (gateway.find, NoAnswer)):
        with pytest.raises(outcome, match="right account"):
            call(replace(payout, payment_ref="pi_elsewhere"))


def test_find_reads_every_page_and_prefers_a_refund_that_has_not_failed(fake, gateway, payout):
    fake.page_size = 1
    _, good, failed = (fake.add_refund("pi_1", 2550, payout.key, s) for s in ("failed", "paid", "failed"))
    fake.add_refund("pi_1", 1)
    assert gateway.find(payout).reference == good.id
    assert gateway.find(replace(payout, reference=failed.id)).reference == good.id


def test_a_list_that_does_not_advance_is_doubt(fake, gateway, payout):
    for data in ([], [fake.describe(fake.add_refund("pi_1", 1))]):
        page = Reply(200, {"object": "list", "data": data, "has_more": True})
        fake.will(*[page] * (len(data) + 1), on="find")
        with pytest.raises(NoAnswer):
            gateway.find(payout)


def test_a_refund_whose_metadata_was_deleted_is_found_by_its_reference(fake, gateway, payout):
    refund = fake.add_refund("pi_1", 2550)
    assert gateway.find(replace(payout, reference=refund.id)).key == payout.key


def test_the_requests_of_one_call_share_one_timeout(fake, payout):
    fake.hang_seconds, fake.chaos = 0.2, lambda action: Fault.HANG_THEN_ACT
    with pytest.raises(NoAnswer, match="in time"):
        fake.gateway(timeout=0.3).pay(payout)


def test_only_events_about_a_refund_count(fake, gateway, payout):
    def key_in(type, kind, key):
        event = {"type": type, "data": {"object": {"object": kind, "metadata": {"switchboard_key": key}}}}
        return gateway.key_in_webhook(*fake.sign(json.dumps(event).encode()))

    assert key_in("charge.refund.updated", "refund", str(payout.key)) == payout.key
    assert key_in("charge.refunded", "charge", str(payout.key)) is None
    assert key_in("refund.updated", "refund", "edited by hand") is None


def test_without_a_webhook_secret_no_webhook_passes(fake, payout):
    fake.webhook_secret = ""
    with pytest.raises(BadWebhook):
        fake.gateway().key_in_webhook(*fake.webhook(fake.add_refund("pi_1", 1, payout.key)))
