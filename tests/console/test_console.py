from functools import partial
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from websockets.exceptions import ConnectionClosed, InvalidStatus

from support.conversations import ownership
from support.conversations.models import Conversation, Event
from support.refunds.models import Refund
from support.review.sweeping import catch_up
from tests.helpers.desk import browser_of, settle, staff
from tests.helpers.races import race

from .feed import feed, read_until


def test_an_operator_takes_over_replies_hands_back_and_resolves(desk, model):
    chat, olga, omar = desk.chat(), browser_of(desk.olga), browser_of(desk.omar)
    path = f"/console/conversations/{chat.id}"
    assert "Take it over first" in olga.post(f"{path}/reply/", {"text": "Hi"}).text
    olga.post(f"{path}/take-over/")
    assert "Olga has already taken over" in omar.post(f"{path}/take-over/").text
    assert "Write a message first" in olga.post(f"{path}/reply/", {"text": " "}).text
    olga.post(f"{path}/reply/", {"text": "<b>Hi</b>"})
    assert chat.until("message", role="operator", author="Olga")["html"] == "<p>&lt;b&gt;Hi&lt;/b&gt;</p>"
    omar.post(f"{path}/take-over/", {"from_operator": desk.olga.pk})
    omar.post(f"{path}/hand-back/")
    chat.until("status", owner="agent")

    model.will("Hello.", "Welcome back.")
    chat.ask("Hello?")
    assert "just written again" in omar.post(f"{path}/resolve/", {"seen_through": 0}).text
    omar.post(f"{path}/resolve/", {"seen_through": 99})
    assert Conversation.objects.get().is_resolved
    assert chat.ask("One more thing") == ["Welcome back."]
    assert not Conversation.objects.get().is_resolved


def test_of_two_takeovers_at_once_one_wins(desk):
    chat = desk.chat()
    calls = [partial(ownership.take_over, chat.id, operator=who) for who in (desk.olga, desk.omar)]
    (winner,), _ = race(calls, pause_after="support.conversations.ownership.lock_conversation")
    assert Conversation.objects.get().operator == winner.operator
    assert Event.objects.filter(kind="takeover").count() == 1


def test_a_flagged_refund_reaches_an_open_queue(desk):
    with feed(desk, browser_of(desk.olga), "/console/approvals/waiting/") as socket:
        read_until(socket, "No refund is waiting")
        desk.request_refund(800)
        assert "ORD-1 · Cleo" in read_until(socket, "$800.00")


def test_an_open_conversation_follows_its_customer_as_text(desk):
    chat = desk.chat()
    ownership.take_over(chat.id, operator=desk.olga)
    with feed(desk, browser_of(desk.olga), f"/console/inbox/mine/{chat.id}/") as socket:
        chat.post('<img src=x hx-get="/logout/">')
        assert "<img src=x" not in read_until(socket, "&lt;img src=x")


def test_the_feed_ends_when_its_user_logs_out(desk):
    client = browser_of(desk.olga)
    with feed(desk, client, "/console/inbox/open/") as socket:
        socket.recv(10)
        client.logout()
        ownership.take_over(desk.chat().id, operator=desk.omar)
        with pytest.raises(ConnectionClosed, match="4403"):
            socket.recv(10)


def test_the_feed_refuses_other_roles_pages_and_origins(desk, client):
    olga = browser_of(desk.olga)
    for who, page in ((client, "inbox/open/"), (browser_of(desk.edda), "inbox/open/"), (olga, "../admin/")):
        with feed(desk, who, f"/console/{page}") as socket, pytest.raises(ConnectionClosed, match="4403"):
            socket.recv(10)
    with pytest.raises(InvalidStatus, match="403"):
        feed(desk, olga, "/console/inbox/open/", origin="http://127.0.0.1:1").__enter__()


def test_each_role_may_use_only_its_own_part_of_the_console(desk):
    unknown = uuid4()
    parts = {
        "operator": [
            "inbox/open",
            *(f"conversations/{unknown}/{verb}" for verb in ("take-over", "reply", "hand-back", "resolve")),
        ],
        "approver": [
            "approvals/waiting",
            "decisions/1/approve",
            "decisions/1/reject",
            f"payouts/{unknown}/paid",
            f"payouts/{unknown}/failed",
        ],
    }
    parts["approver"] += [
        f"payouts/{unknown}/{verb}" for verb in ("returned", "ask", "by-hand", "followed-up")
    ]
    parts["approver"] += ["refunds/pause", "ledger/compare", "differences/1/noted"]
    raising = ["refunds/find-order", "orders/1/raise-refund", "orders/1/refund"]
    reading = ["ledger", "ledger/export"]
    paths = [*parts["operator"], *parts["approver"], *raising, *reading]
    parts = {role: [*own, *raising, *reading] for role, own in parts.items()} | {"reviewer": reading}
    for role in ("operator", "approver", "editor", "reviewer", "shop"):
        client = browser_of(staff(role.title(), role))
        assert [path for path in paths if client.post(f"/console/{path}/").status_code != 403] == parts.get(
            role, []
        )


def test_an_approver_lowers_an_amount_and_finance_records_the_payout(desk, settings):
    settings.REFUND_GATEWAY = "manual"
    _, refund = desk.request_refund(800)
    olga, approve = browser_of(desk.olga), f"/console/decisions/{refund.approval_id}/approve/"
    assert "must be a number" in olga.post(approve, {"amount": "€3"}).text
    olga.post(approve, {"amount": "$300,00", "expected_amount": "800.00"})
    assert "Olga has already approved this for $300.00" in olga.post(approve, {"amount": "800"}).text
    settle()
    assert "$300.00" in olga.get("/console/approvals/to-pay/", follow=True).text
    olga.post(f"/console/payouts/{refund.pk}/paid/", {"reference": "BANK-7"})
    assert "already paid" in olga.post(f"/console/payouts/{refund.pk}/failed/").text
    assert Refund.objects.values_list("status", "amount", "reference").get() == ("paid", 300_00, "BANK-7")


@pytest.mark.parametrize(
    ("page", "queries"),
    [
        ("/console/inbox/open/{chat}/", 29),
        ("/console/ledger/", 14),
        ("/console/approvals/waiting/{refund}/", 21),
        ("/admin/conversations/conversation/{chat}/change/", 10),
        ("/admin/refunds/refund/", 6),
    ],
)
def test_a_page_costs_the_same_queries_however_busy_the_desk(
    desk, model, page, queries, django_assert_num_queries
):
    client = browser_of(User.objects.create_superuser("root"))
    chat, refund = desk.request_refund(501)
    desk.request_refund(1)
    Refund.objects.exclude(pk=refund.pk).update(status="paying", problem="No answer.")
    for _ in range(2):
        settle()
        catch_up()
        with django_assert_num_queries(queries):
            assert "ORD-1" in client.get(page.format(chat=chat.id, refund=refund.pk)).text
        for _ in range(3):
            desk.request_refund(5)
            model.will("Yes.")
            chat.ask("Still there?")
