import pytest

from agents_app.definitions.models import Team
from support.conversations.models import Conversation, Customer
from support.orders.models import Order
from support.refunds.models import Refund

from .files import orders_csv
from .pages import change_url, form_data

REFUSAL = "Order “A-1” has refunds in the ledger, so its customer and currency cannot change"


@pytest.fixture
def order(run_import):
    """A-1, which has a refund. A-2 has none."""
    run_import(orders_csv({}, {}))
    order = Order.objects.get(number="A-1")
    chat = Conversation.objects.create(customer=order.customer, team=Team.objects.create(slug="shop"))
    Refund.objects.create(
        conversation=chat, order=order, request_seq=1, amount=500, currency="USD", status="flagged"
    )
    return order


@pytest.mark.parametrize("change", [{"currency": "EUR"}, {"customer_id": "nick"}])
def test_an_import_cannot_move_an_order_with_refunds(order, refusal, change):
    assert f"{REFUSAL}. Keep “cleo” and USD." in refusal(orders_csv(change))


def test_other_values_and_other_orders_can_change(order, run_import):
    run_import(orders_csv({"status": "shipped"}, {"currency": "EUR", "customer_id": "nick"}))
    stored = Order.objects.order_by("number").values_list("status", "currency", "customer__external_id")
    assert list(stored) == [("shipped", "USD", "cleo"), ("paid", "EUR", "nick")]


def test_the_admin_cannot_move_it_either(order, admin_client):
    nick = Customer.objects.create(external_id="nick")
    for change in ({"currency": "EUR"}, {"customer": nick.pk}):
        assert REFUSAL in admin_client.post(change_url(order), form_data(order, **change)).text
    assert Order.objects.values_list("currency", "customer").get(pk=order.pk) == ("USD", order.customer_id)
