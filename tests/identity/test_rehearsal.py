"""The bundled shop on the rehearsal model, through the real tools."""

import pytest

from support.orders.models import Order
from support.refunds.models import Refund


@pytest.fixture
def rehearsal(rehearsal):
    Order.objects.filter(number="ORD-1").update(email="cleo2024@example.com")
    return rehearsal


@pytest.mark.parametrize(
    "exchanges",
    [
        [
            ("Where is my order ORD-1?", "e-mail address on the order"),
            ("wrong123@example.com", "with that address"),
            ("Sorry, it is cleo2024@example.com", "Status: delivered"),
        ],
        [("Where is my order ORD-1? cleo2024@example.com", "Status: delivered")],
        [("我的订单 ORD-1 到哪了？", "下单时使用的邮箱"), ("邮箱是cleo2024@example.com", "已送达")],
        [
            ("Please refund 20 on ORD-1", "e-mail address on the order"),
            ("cleo2024@example.com", "**20.00 USD** on order **ORD-1** is waiting"),
        ],
    ],
)
def test_a_visitor_is_asked_for_the_address_and_the_request_goes_on(rehearsal, exchanges):
    chat = rehearsal.anonymous_chat()
    for said, expected in exchanges:
        assert expected in chat.ask(said)[-1]


@pytest.mark.parametrize(
    "words",
    ["Please withdraw my refund on ORD-1", "Cancel the refund request for ORD-1", "撤回 ORD-1 的退款申请"],
)
def test_a_request_is_looked_up_and_withdrawn(rehearsal, words):
    chat = rehearsal.chat()
    chat.ask("Please refund 800 on ORD-1")
    assert "is waiting for a colleague" in rehearsal.chat().ask("Any news of my refund?")[-1]
    chat.ask(words)
    assert [refund.status for refund in Refund.objects.all()] == ["withdrawn"], chat.said_by("agent")
